// The inputs of a program that is linked from objects, and of a library with its header.
#include "packer/plan/inputs.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/library/recognition.hpp"

namespace clpack::packer {
namespace {

bool has_file(const std::vector<NamedFile>& list, const ScannedFile* file) {
  return std::ranges::count(list, file, &NamedFile::file) != 0;
}

// Makes `whole` depend on all that `part` does, except for the part's own sources.
void add_dependencies(ProgramInputs& whole, const ProgramInputs& part) {
  for (const NamedFile& header : part.headers) {
    if (!has_file(whole.headers, header.file)) whole.headers.push_back(header);
  }
  whole.absent.insert(whole.absent.end(), part.absent.begin(), part.absent.end());
  whole.digest =
      whole.digest && part.digest
          ? std::optional(
                sdk::FieldHash("clpack parts").add(*whole.digest).add(*part.digest).finish())
          : std::nullopt;
}

}  // namespace

ProgramInputs InputFiles::program(const ProgramSettings& settings, const Strings& define_values) {
  ProgramInputs inputs = one_text(settings, define_values);
  for (size_t i = 0; i < settings.objects.size(); ++i) {
    inputs.objects.push_back(one_text(settings.object(i), define_values));
    add_dependencies(inputs, inputs.objects.back());
  }
  if (!settings.is_library) return inputs;

  inputs.library.emplace();
  if (settings.header.empty()) return inputs;
  ProgramSettings own = settings;
  own.sources = {settings.header};
  own.include_folders.insert(own.include_folders.begin(),
                             (Path(".") / settings.sources[0]).parent_path());
  const ProgramInputs header = one_text(own, define_values);
  inputs.library->includes_header = has_file(inputs.headers, header.files[0].file);
  if (!inputs.library->includes_header) inputs.headers.push_back(header.files[0]);
  add_dependencies(inputs, header);
  for (const auto* list : {&header.files, &header.headers}) {
    for (const NamedFile& named : *list) inputs.library->public_files.push_back(named.file->path);
  }
  return inputs;
}

schema::LibraryT describe_library(const ProgramInputs& inputs) {
  const Sources sources = inputs.load();
  schema::LibraryT library;
  library.file = sources.files[0].path.filename();
  sdk::library::describe_source(sources.files[0].text, library);
  if (const std::vector<Path>& files = sources.library->public_files; !files.empty()) {
    library.header_file = files[0].filename();
    library.header = std::ranges::find(sources.headers, files[0], &SourceFile::path)->text;
  }
  return library;
}

}  // namespace clpack::packer
