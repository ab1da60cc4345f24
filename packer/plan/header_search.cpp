#include "packer/plan/header_search.hpp"

#include <algorithm>

namespace clpack::packer {
namespace {

constexpr std::array<std::string_view, 9> kHeaderEndings = {".h",   ".cl",  ".clh", ".hcl", ".hpp",
                                                            ".inc", ".inl", ".def", ".ocl"};

}  // namespace

HeaderSearch::HeaderSearch(InputFiles& files, const ProgramSettings& settings,
                           ProgramInputs& inputs)
    : files_(files), inputs_(inputs) {
  for (const NamedFile& named : inputs.files) folders_.push_back(folder_of(named));
  for (const std::string& name : settings.include_folders) {
    folders_.push_back({inputs.root / name, name});
  }
}

HeaderSearch::Folder HeaderSearch::folder_of(const NamedFile& named) {
  return {named.file->path.parent_path(), Path(named.name).parent_path()};
}

void HeaderSearch::try_name(const Folder& folder, const Path& name) {
  const ScannedFile& file = files_.look_up(folder.path / name, true);
  if (!seen_.insert(&file).second) return;
  if (file.exists) {
    inputs_.headers.push_back({&file, (folder.name / name).lexically_normal().generic_string()});
  } else {
    inputs_.absent.push_back(&file);
  }
}

void HeaderSearch::follow(const NamedFile& from, const std::set<std::string>& names) {
  const Folder own = folder_of(from);
  for (const std::string& name : names) {
    try_name(own, name);
    for (const Folder& folder : folders_) try_name(folder, name);
    try_name({inputs_.root, ""}, name);  // the compiler's working folder
  }
}

void HeaderSearch::follow_all(bool literals_too) {
  const size_t sources = inputs_.files.size();
  for (size_t i = 0; i < sources + inputs_.headers.size(); ++i) {
    // A copy, since the list grows.
    const NamedFile from = i < sources ? inputs_.files[i] : inputs_.headers[i - sources];
    computed_ = computed_ || from.file->scan.computed;
    follow(from, from.file->scan.names);
    if (literals_too) follow(from, from.file->scan.literals);
  }
}

// A name can be pasted together from pieces, so anything that looks like a header may be one.
void HeaderSearch::add_likely_headers(const Folder& folder) {
  namespace fs = std::filesystem;
  constexpr int kDepth = 2;
  std::set<Path> names;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder.path, fs::directory_options::skip_permission_denied,
                                         error);
  for (; entry != fs::end(entry); entry.increment(error)) {
    const Path& path = entry->path();
    if (entry.depth() == kDepth || path.filename().native().starts_with('.') ||
        fs::exists(path / "CMakeCache.txt", error)) {
      entry.disable_recursion_pending();
    }
    if (std::ranges::count(kHeaderEndings, path.extension().native()) != 0) {
      names.insert(path.lexically_relative(folder.path));
    }
  }
  for (const Path& name : names) try_name(folder, name);
}

bool HeaderSearch::run(const Words& define_values) {
  follow_all(false);
  if (!computed_) return true;

  std::set<std::string> names;
  for (const std::string& value : define_values) {
    const bool wrapped = value.size() > 2 && (value.starts_with('"') || value.starts_with('<'));
    names.insert(wrapped ? value.substr(1, value.size() - 2) : value);
  }
  follow(inputs_.files.front(), names);
  for (const Folder& folder : folders_) add_likely_headers(folder);
  follow_all(true);
  return false;
}

}  // namespace clpack::packer
