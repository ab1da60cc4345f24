#include "sdk/library/includes.hpp"

#include "sdk/base/limits.hpp"
#include "sdk/library/recognition.hpp"

namespace clpack::sdk::library {
namespace {

std::optional<IncludedFile> file_on_disk(const Path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return IncludedFile{path, std::string(text_of(read_file(path, limits::kCallerSize))), true};
}

}  // namespace

std::optional<IncludedFile> IncludeSearch::find(std::string_view name,
                                                const IncludedFile& from) const {
  const Path wanted = path_from_utf8(name);
  const Path beside = from.name.parent_path() / wanted;
  if (from.is_on_disk) {
    if (auto file = file_on_disk(beside)) return file;
  }
  for (const Path& given : {beside.lexically_normal(), wanted}) {
    const std::u8string key = given.generic_u8string();
    const auto header = object_.headers.find(std::string(key.begin(), key.end()));
    if (header != object_.headers.end()) return IncludedFile{given, std::string(header->second)};
  }
  for (const std::string& folder : folders_) {
    if (auto file = file_on_disk(path_from_utf8(folder) / wanted)) return file;
  }
  if (auto file = file_on_disk(wanted)) return file;
  return find_in_pack(wanted.filename());
}

std::optional<IncludedFile> IncludeSearch::find_in_pack(const Path& name) const {
  for (const schema::Program* program : libraries_of(index_)) {
    const schema::Library* library = program->library();
    if (view(library->file()) == to_utf8(name)) return IncludedFile{name, stand_in_of(*program)};
    if (view(library->header_file()) == to_utf8(name)) {
      return IncludedFile{name, std::string(view(library->header()))};
    }
  }
  return std::nullopt;
}

}  // namespace clpack::sdk::library
