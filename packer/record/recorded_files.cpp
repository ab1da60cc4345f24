#include "packer/record/recorded_files.hpp"

#include <algorithm>

#include "packer/support/files.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {
namespace {

// A header with an absolute path is stored under that path in the include folder, where the packer
// looks first.
Path place_in(const Path& folder, const RecordedHeaders::value_type& header) {
  return folder / Path(header.name).relative_path();
}

// Sources that differ in their blank lines are kept apart, since __LINE__ may tell.
std::string source_key(const std::string& text) {
  return sdk::fingerprint_of(text).to_text() + sdk::line_layout(text);
}

}  // namespace

std::optional<std::string> RecordedFiles::text_of(const Path& name) const {
  const Path normal = name.lexically_normal();
  if (const auto found = unwritten_.find(normal); found != unwritten_.end()) return found->second;
  if (!std::filesystem::is_regular_file(folder_ / normal)) return std::nullopt;
  return read_text(folder_ / normal);
}

bool RecordedFiles::can_hold(const Path& name, const std::string& text) const {
  const auto stored = text_of(name);
  return !stored || sdk::fingerprint_of(*stored) == sdk::fingerprint_of(text);
}

void RecordedFiles::add(const Path& name, const std::string& text) {
  if (!text_of(name)) unwritten_[name.lexically_normal()] = text;
}

sdk::TextFile RecordedFiles::keep_source(const std::string& name) {
  const std::string text = read_text(folder_ / name);
  sources_.emplace(source_key(text), name);
  return sdk::NormalText(text).as_file();
}

std::string RecordedFiles::add_source(const Path& wanted_name, const std::string& text) {
  std::string& name = sources_[source_key(text)];
  if (!name.empty()) return name;
  const std::string ending = wanted_name.extension();
  name = first_free_name("kernels/" + wanted_name.stem().native(),
                         [&](const std::string& stem) {
                           const auto stored = text_of(stem + ending);
                           return !stored || source_key(*stored) == source_key(text);
                         }) +
         ending;
  add(name, text);
  return name;
}

std::string RecordedFiles::add_headers(const RecordedHeaders& headers) {
  // Deep enough that no name which starts with .. leads out.
  std::ptrdiff_t depth = 0;
  for (const auto& header : headers) {
    const Path name = header.name;
    depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
  }
  std::string below;
  while (depth-- > 0) below += "/inner";

  const auto holds_all = [&](const std::string& top) {
    return std::ranges::all_of(headers, [&](const auto& header) {
      return can_hold(place_in(top + below, header), header.text);
    });
  };
  const std::string folder = first_free_name("include", holds_all) + below;
  for (const auto& header : headers) add(place_in(folder, header), header.text);
  return include_folders_.emplace_back(folder);
}

std::optional<std::string> RecordedFiles::extend_headers(const ProgramSettings& program,
                                                         const RecordedHeaders& headers) {
  std::vector<Path> folders;
  for (const std::string& source : program.sources) folders.push_back(Path(source).parent_path());
  folders.insert(folders.end(), program.include_folders.begin(), program.include_folders.end());
  for (const auto& header : headers) {
    const auto has_it = [&](const Path& folder) {
      return text_of(place_in(folder, header)).has_value();
    };
    if (const auto found = std::ranges::find_if(folders, has_it); found != folders.end()) {
      if (!can_hold(place_in(*found, header), header.text)) return header.name;
      continue;
    }
    const Path place = place_in(folders.back(), header).lexically_normal();
    const bool is_inside = place.is_relative() && *place.begin() != "..";
    if (!is_inside || sdk::has_stand_in(header.text)) return header.name;
    add(place, header.text);
  }
  return std::nullopt;
}

void RecordedFiles::write() const {
  for (const std::string& name : include_folders_) create_directories(folder_ / name);
  for (const auto& [name, text] : unwritten_) {
    create_directories((folder_ / name).parent_path());
    sdk::OutputFile file(folder_ / name, sdk::OutputFile::Access::kEveryone);
    file.write_at(0, sdk::bytes_of(text));
    file.commit(sdk::OutputFile::Existing::kRefuse, sdk::OutputFile::Flush::kNo);
  }
}

}  // namespace clpack::packer
