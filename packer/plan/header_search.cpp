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
    // A folder may also have a copy of a header that has an absolute path.
    for (const Folder& folder : folders_) try_name(folder, Path(name).relative_path());
    try_name({inputs_.root, ""}, name);  // the compiler's working folder
  }
}

void HeaderSearch::follow_all(bool macros_too) {
  const size_t sources = inputs_.files.size();
  for (size_t i = 0; i < sources + inputs_.headers.size(); ++i) {
    // The header is copied, since searching it adds to the list.
    const NamedFile from = i < sources ? inputs_.files[i] : inputs_.headers[i - sources];
    includes_by_macro_ = includes_by_macro_ || from.file->scan.includes_by_macro;
    follow(from, from.file->scan.names);
    if (!macros_too) continue;
    builds_names_ = builds_names_ || from.file->scan.builds_names;
    macro_names_.insert(from.file->scan.literals.begin(), from.file->scan.literals.end());
    if (from.file->scan.includes_by_macro) follow(from, macro_names_);
  }
}

// A name can be pasted together from pieces, so anything that looks like a header may be one.
void HeaderSearch::add_files_named_like_headers(const Folder& folder) {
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

bool HeaderSearch::run(const Strings& define_values) {
  follow_all(false);
  if (!includes_by_macro_) return true;

  for (const std::string& value : define_values) {
    const IncludeScan scan = scan_includes("#define VALUE " + value);
    builds_names_ = builds_names_ || scan.builds_names;
    macro_names_.insert(scan.literals.begin(), scan.literals.end());
    if (scan.literals.empty()) macro_names_.insert(value);  // the # operator can quote it
  }
  // Any file's macro can be expanded in any other, so this goes on until nothing is added.
  for (size_t known = SIZE_MAX; known != seen_.size() + macro_names_.size();) {
    known = seen_.size() + macro_names_.size();
    follow_all(true);
    if (!builds_names_) continue;
    for (const Folder& folder : folders_) add_files_named_like_headers(folder);
  }
  return !builds_names_;
}

}  // namespace clpack::packer
