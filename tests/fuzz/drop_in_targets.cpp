// What the drop-in reads from an application, and what `clpack record` reads from its layer and
// from customers' logs.
#include "packer/record/recording.hpp"
#include "sdk/dropin/device_build.hpp"
#include "sdk/dropin/leading_defines.hpp"
#include "sdk/load/support_log.hpp"
#include "sdk/select/checksum.hpp"
#include "tests/fuzz/targets.hpp"

namespace clpack::fuzz {
namespace {

using sdk::drop_in::BuildRequest;
using sdk::drop_in::DeviceBuild;
using sdk::drop_in::LeadingDefines;

void check_saved_binary(std::string_view binary) {
  const auto build = DeviceBuild::from_binary(nullptr, binary);
  if (!build) return;
  const auto again = DeviceBuild::from_binary(nullptr, build->to_binary());
  promise(again && again->type == build->type && again->request->text == build->request->text,
          "a binary is written as it is read");
}

void check_fingerprints(std::string_view text, const LeadingDefines& defines) {
  const sdk::Fingerprint whole = defines.rest(0);
  if (sdk::has_stand_in(text)) return;  // a made-up one can claim a size that overflows
  promise(sdk::fingerprint_of(sdk::stand_in_for(whole)) == whole, "a stand-in counts as its text");
  for (const size_t taken : {size_t{0}, defines.count() / 2, defines.count()}) {
    const sdk::NormalText rest(text.substr(defines.rest_start(taken)));
    sdk::ProgramTexts program;
    program.add(rest.as_file());
    const LeadingDefines again(text, {&program});
    promise(
        again.rest(taken) == rest.fingerprint() && again.is_known(taken) == (rest.length() != 0),
        "a file is found behind any leading defines");
  }
  const std::string layout = sdk::line_layout(text);
  promise(sdk::line_layout(layout) == layout, "a layout is its own layout");
  sdk::checksum_of(text);
}

// Build options, which also serve as a saved binary; a NUL; then a program's text.
void fuzz_drop_in(ByteView input) {
  std::string_view text = sdk::text_of(input);
  const std::string_view options = take_field(text);
  check_saved_binary(options);
  const LeadingDefines defines(text);
  check_fingerprints(text, defines);

  const BuildRequest request = defines.request(defines.count(), options);
  const auto logged = BuildRequest::from_line(request.to_line());
  promise(logged && logged->text == request.text, "a logged request is read back");

  sdk::Options given = sdk::parse_options(options);
  sdk::Defines expected = sdk::parse_options(defines.request(defines.count(), "").options).defines;
  expected.merge(given.defines);
  const sdk::Options joined = sdk::parse_options(request.options);
  promise(joined.defines == expected && joined.flags == given.flags,
          "the options and the leading defines do not run into each other");
  sdk::drop_in::linked_request(std::array{request, defines.request(0, options)});
}

// Fields with a NUL after each: a kernel's name, a kernel file's text, a header's name and text,
// options, and then source strings. An empty string starts the next object of a link.
layer::RecordedProgram program_from_fields(std::string_view input, packer::KernelFiles& files) {
  layer::RecordedProgram program;
  const auto next = [&] { return std::string(take_field(input)); };
  program.kernels = {next()};
  files.add("file.cl", next());
  const packer::RecordedHeaders headers = {{next(), next()}};
  do {
    auto& unit = program.units.emplace_back();
    unit.options = next();
    if (!headers[0].name.empty()) unit.headers = headers;
    for (std::string one; !(one = next()).empty();) unit.strings.push_back(one);
  } while (!input.empty());
  return program;
}

// The input is tried as the layer's file of events, as the fields above, and as a build log.
void fuzz_recording(ByteView input) {
  std::string_view text = sdk::text_of(input);
  packer::KernelFiles files;
  const std::string encoded = program_from_fields(text, files).encode();
  promise(layer::RecordedProgram::decode(encoded).encode() == encoded,
          "a recorded program is written as it is read");

  packer::Recording recording("/dev/null/recorded", "product");  // a folder that holds no file
  const auto add = [&](std::string_view bytes) {
    try {
      accepts([&] { recording.add(layer::RecordedProgram::decode(bytes), files); });
    } catch (const std::filesystem::filesystem_error&) {
      // A name is too long for the system, which `clpack record` reports like any refusal.
    }
  };
  add(encoded);
  add(encoded);  // now the manifest has it
  accepts([&] {
    for (const layer::Event& event : layer::decode_events(text)) add(event.text);
  });
  while (!text.empty()) {
    const auto request = BuildRequest::from_line(sdk::take_line(text));
    if (request) accepts([&] { recording.add(*request); });
  }
  recording.advice();
  recording.manifest_text();
}

// A customer's log. The same text also passes the filter that keeps code out of logs.
void fuzz_support_log(ByteView input) {
  sdk::without_code(sdk::text_of(input));
  for (const packer::LoggedLoad& load : packer::parse_support_log(sdk::text_of(input), "input")) {
    std::string shown = load.program + load.options + sdk::join(load.report, "");
    for (const sdk::Device& device : load.devices) shown += device.name;
    promise(sdk::is_printable(shown), "what a customer sent can be shown");
    packer::Recording recording("/dev/null/recorded", "product");
    accepts([&] { recording.add(load); });
  }
}

}  // namespace

Targets drop_in_targets() {
  return {
      {"drop_in", fuzz_drop_in}, {"recording", fuzz_recording}, {"support_log", fuzz_support_log}};
}

}  // namespace clpack::fuzz
