#include "packer/build/read_names.hpp"

#include <algorithm>

#include "packer/support/files.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/select/define_uses.hpp"

namespace clpack::packer {
namespace {

using sdk::DefineUse;

// Every file that the program could include under this file name, or that stands in a folder beside
// one of those. Only folders inside the manifest's have neighbours that belong to the project.
std::set<Path> files_named(const Path& file_name, const ProgramInputs& inputs) {
  std::set<Path> files;
  for (const NamedFile& header : inputs.headers) {
    const Path& path = header.file->path;
    if (path.filename() != file_name) continue;
    files.insert(path);
    const Path parent = path.parent_path().parent_path();
    if (parent.lexically_relative(inputs.root).native().starts_with("..")) continue;
    for (const Path& neighbour : sdk::entries_of(parent)) {
      std::error_code error;
      if (is_regular_file(neighbour / file_name, error)) files.insert(neighbour / file_name);
    }
  }
  return files;
}

// With fast/curve.h and exact/curve.h, a define that gives the folder chooses the code.
bool folder_chooses_code(const std::string& header, const ProgramInputs& inputs) {
  std::set<std::string> texts;
  for (const Path& file : files_named(Path(header).filename(), inputs)) {
    texts.insert(sdk::fingerprint_of(read_text(file)).to_text());
  }
  return texts.size() > 1;
}

// `values` are all that the manifest gives a macro that is expanded only to name `headers`.
DefineUse use_of_locator(const std::set<std::string>& values, const Strings& headers,
                         const ProgramInputs& inputs) {
  std::set<std::string_view> folders;
  for (const std::string& value : values) folders.insert(sdk::split_header_path(value).first);
  const auto chooses = [&](const auto& header) { return folder_chooses_code(header, inputs); };
  if (folders.size() != 1 || std::ranges::any_of(headers, chooses)) return DefineUse::kValue;

  std::string folder(sdk::trim(*values.begin(), "\"<>"));
  if (!folder.ends_with('/')) folder += '/';
  const auto is_inside = [&](const auto& header) { return sdk::contains(header, folder); };
  return values.size() == 1 && std::ranges::all_of(headers, is_inside) ? DefineUse::kFolder
                                                                       : DefineUse::kPath;
}

// Sorted, so that their order reveals nothing about the names.
std::vector<uint32_t> hashes_of(const std::set<std::string>& names, const ProgramPlan& program) {
  std::set<uint32_t> hashes;
  for (const std::string& name : names) hashes.insert(sdk::name_hash(program.recipe, name));
  return {hashes.begin(), hashes.end()};
}

}  // namespace

void describe_names_read(const ProgramPlan& program, NamesRead read,
                         schema::ProgramT& description) {
  // Nothing tells which defines went into an imported binary, and a library is given none but its
  // own.
  if (!program.settings->binaries.empty() || program.settings->is_library) return;

  std::map<std::string, Strings> headers;
  for (const auto& [macro, header] : read.locators) headers[macro].push_back(header);
  std::map<std::string, std::set<std::string>> values;
  for (size_t i = 0; !headers.empty() && i < program.tasks.size(); ++i) {
    for (const auto& [name, value] : program.job(program.tasks[i]).defines) {
      if (headers.contains(name)) values[name].insert(value);
    }
  }
  std::map<DefineUse, std::set<std::string>> names = {{DefineUse::kValue, std::move(read.names)}};
  for (const auto& [macro, named] : headers) {
    names[use_of_locator(values[macro], named, program.inputs)].insert(macro);
  }
  description.ignores_unread = true;
  description.read_names = hashes_of(names[DefineUse::kValue], program);
  description.folder_names = hashes_of(names[DefineUse::kFolder], program);
  description.path_names = hashes_of(names[DefineUse::kPath], program);
}

}  // namespace clpack::packer
