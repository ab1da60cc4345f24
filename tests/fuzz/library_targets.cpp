// What the SDK reads from a text that calls libraries, and from the driver's log of its build.
#include "sdk/format/header.hpp"
#include "sdk/library/build_log.hpp"
#include "sdk/library/recognition.hpp"
#include "sdk/library/whole_text.hpp"
#include "sdk/select/fingerprint.hpp"
#include "sdk/spirv/library_names.hpp"
#include "tests/fuzz/targets.hpp"

namespace clpack::fuzz {
namespace {

// One library, curves.cl, with the header curves.h and variants of N.
sdk::Index index_with_a_library() {
  constexpr std::string_view kSource = "#include \"curves.h\"\nfloat curve(S s) { return N; }\n";
  schema::IndexT index;
  schema::ProgramT& program = *index.programs.emplace_back(std::make_unique<schema::ProgramT>());
  program.name = "curves";
  program.varying = {"N"};
  const sdk::Fingerprint text = sdk::fingerprint_of(kSource);
  program.texts.emplace_back(text.size, text.sums);
  program.library = std::make_unique<schema::LibraryT>();
  program.library->file = "curves.cl";
  program.library->header_file = "curves.h";
  program.library->header = "#define ONE 1\ntypedef struct { float x; } S;\n";
  sdk::library::describe_source(kSource, *program.library);

  flatbuffers::FlatBufferBuilder builder;
  schema::FinishIndexBuffer(builder, schema::Index::Pack(builder, &index));
  sdk::Header header;
  header.blobs.resize(1);
  return {sdk::Secret(ByteView(builder.GetBufferPointer(), builder.GetSize())), header};
}

void check_whole_text(const sdk::library::Caller& caller) {
  constexpr std::string_view kTranslation = "the translation\n";
  if (caller.libraries.empty()) return;
  const sdk::library::LibraryCode code{sdk::Secret(sdk::bytes_of(kTranslation)), "declarations\n"};
  const sdk::Secret whole = sdk::library::whole_text(caller, {&code, 1}, caller.flags);
  const size_t start = sdk::text_of(whole).find(kTranslation);
  promise(start + caller.text.size() < whole.size(), "the library stands before all of its caller");
}

// Fields with a NUL after each: options, the header a.h, and then the texts of linked objects. The
// whole input also serves as a build log.
void fuzz_caller(ByteView input) {
  static const sdk::Index index = index_with_a_library();
  std::string_view fields = sdk::text_of(input);
  const std::string log = sdk::library::callers_log(fields);
  promise(!sdk::contains(log, sdk::spirv::kPrivateNameStart), "a log has no name of the library's");

  const std::string_view options = take_field(fields);
  const std::string_view header = take_field(fields);
  std::vector<sdk::library::CallerObject> objects;
  do {
    objects.push_back({take_field(fields), options, {{"a.h", header}}});
  } while (!fields.empty());
  accepts([&] { check_whole_text(sdk::library::read_caller(index, objects)); });
  check_whole_text(sdk::library::read_text(index, objects[0].text, options));
}

}  // namespace

Targets library_targets() { return {{"caller", fuzz_caller}}; }

}  // namespace clpack::fuzz
