#include "packer/plan/inputs.hpp"

#include "packer/plan/header_search.hpp"
#include "packer/support/files.hpp"
#include "packer/support/tools.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::packer {
namespace {

constexpr uintmax_t kSourceSizeLimit = 64 << 20;

std::string read_input(const ScannedFile& file) {
  if (!file.is_text) return read_text(file.path);
  if (std::filesystem::file_size(file.path) > kSourceSizeLimit) {
    fail("{} is past the limit of {} bytes for a source", file.path.native(), kSourceSizeLimit);
  }
  std::string text = read_text(file.path);
  text.erase(0, text.size() - sdk::without_byte_order_mark(text).size());
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

// Empty unless it is a regular file, so that changes in a folder of that name do not count.
std::string input_stamp(const Path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) ? file_stamp(path) : "";
}

void scan_input(ScannedFile& file) {
  file.stamp = input_stamp(file.path);
  file.exists = !file.stamp.empty();
  if (!file.exists) return;
  const std::string text = read_input(file);
  file.size = text.size();
  file.digest = sdk::sha256(sdk::bytes_of(text));
  if (!file.is_text) return;
  file.text = sdk::NormalText(text).as_file();
  file.line_layout = sdk::line_layout(text);
  file.mentions_line = sdk::mentions_line_number(text);
  file.scan = scan_includes(text);
  file.uses_clock = sdk::contains(text, "__DATE__") || sdk::contains(text, "__TIME");
}

Digest inputs_digest(const ProgramInputs& inputs) {
  sdk::FieldHash hash("clpack inputs");
  hash.add(inputs.root.native());
  for (const auto* list : {&inputs.files, &inputs.headers}) {
    hash.add(list->size());
    for (const auto& [file, name] : *list)
      hash.add(name).add(file->path.native()).add(file->digest);
  }
  for (const Path& folder : inputs.include_folders) hash.add(folder.native());
  return hash.finish();
}

}  // namespace

void ScannedFile::check_unchanged() const {
  if (input_stamp(path) != stamp) {
    fail("{} changed while it was being packed: pack again", path.native());
  }
}

void ProgramInputs::check_unchanged() const {
  for (const NamedFile& named : files) named.file->check_unchanged();
  for (const NamedFile& named : headers) named.file->check_unchanged();
  for (const ScannedFile* file : absent) file->check_unchanged();
}

Sources ProgramInputs::load() const {
  const auto load_all = [](const std::vector<NamedFile>& list) {
    std::vector<SourceFile> loaded;
    loaded.reserve(list.size());
    for (const auto& [file, name] : list) loaded.push_back({file->path, name, read_input(*file)});
    return loaded;
  };
  Sources sources{root, load_all(files), load_all(headers), include_folders, is_spirv, library};
  for (const ProgramInputs& object : objects) sources.objects.push_back(object.load());
  check_unchanged();
  for (const SourceFile& file : sources.files) {
    if (!is_spirv && file.text.find('\0') != std::string::npos) {
      fail("{} is not text in UTF-8 (it may be UTF-16): save it as UTF-8", file.name);
    }
  }
  return sources;
}

const ScannedFile& InputFiles::look_up(const Path& spelt, bool is_text) {
  const Path folder = (root_ / spelt).parent_path();
  const auto [real, new_folder] = real_folders_.try_emplace(folder.native());
  if (new_folder) {
    std::error_code error;
    real->second = std::filesystem::canonical(folder, error);
    if (error) real->second = folder;
  }
  const Path path = real->second / spelt.filename();
  const auto [entry, new_file] = files_.try_emplace({path.native(), is_text});
  if (new_file) {
    entry->second.path = path;
    entry->second.is_text = is_text;
    scan_input(entry->second);
  }
  return entry->second;
}

const ScannedFile& InputFiles::required(const std::string& name, bool is_text,
                                        const std::string& place) {
  const ScannedFile& file = look_up(name, is_text);
  if (!file.exists) {
    std::error_code error;
    const bool other = std::filesystem::exists(std::filesystem::status(file.path, error));
    fail("{}: cannot read '{}' ({}): {}", place, name, file.path.native(),
         other ? "it is not a regular file" : error.message());
  }
  return file;
}

ProgramInputs InputFiles::one_text(const ProgramSettings& settings, const Strings& define_values) {
  ProgramInputs inputs;
  inputs.root = root_;
  inputs.is_spirv = settings.is_spirv();
  for (const std::string& name : settings.sources) {
    inputs.files.push_back({&required(name, !inputs.is_spirv, settings.place),
                            Path(name).lexically_normal().generic_string()});
  }
  for (const std::string& name : settings.include_folders) {
    std::error_code error;
    Path folder = std::filesystem::canonical(root_ / name, error);
    if (!error) inputs.include_folders.push_back(std::move(folder));
  }
  bool repeatable = HeaderSearch(*this, settings, inputs).run(define_values);
  inputs.mentions_line = std::ranges::any_of(define_values, sdk::mentions_line_number);
  for (const auto* list : {&inputs.files, &inputs.headers}) {
    for (const NamedFile& named : *list) {
      inputs.size += named.file->size;
      inputs.mentions_line |= named.file->mentions_line;
      repeatable = repeatable && !named.file->uses_clock;
    }
  }
  if (repeatable) inputs.digest = inputs_digest(inputs);
  return inputs;
}

std::vector<Path> InputFiles::all_read() const {
  std::vector<Path> paths;
  for (const auto& [key, file] : files_) {
    if (file.exists) paths.push_back(file.path);
  }
  return paths;
}

}  // namespace clpack::packer
