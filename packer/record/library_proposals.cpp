#include "packer/record/library_proposals.hpp"

#include "packer/manifest/toml_text.hpp"
#include "packer/support/files.hpp"
#include "packer/support/tokens.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

constexpr size_t kFewestCallers = 3;

bool has_kernel(std::string_view text) {
  return std::ranges::any_of(tokenize(text), [](const Token& token) {
    return sdk::is_one_of(token.text, {"kernel", "__kernel"});
  });
}

bool defines_function(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  return std::ranges::adjacent_find(tokens, [](const Token& one, const Token& next) {
           return one.directive.empty() && one.text == ")" && next.text == "{";
         }) != tokens.end();
}

std::vector<TextPart> parts_of(const layer::RecordedProgram& program, const KernelFiles& files) {
  std::vector<TextPart> parts;
  for (const auto& unit : program.units) {
    const sdk::drop_in::LeadingDefines defines(sdk::join(unit.strings, ""));
    std::ranges::move(files.split(unit.strings, defines, false).parts, std::back_inserter(parts));
    for (const auto& header : unit.headers) parts.push_back({header.text, header.name});
  }
  return parts;
}

Strings library_sources(const Path& path) {
  if (!std::filesystem::exists(path)) return {};
  const Manifest manifest = read_manifest(path);
  Strings sources;
  for (const ProgramSettings& one : manifest.programs) {
    if (one.is_library) sources.push_back(read_text(manifest.root() / one.sources[0]));
  }
  return sources;
}

}  // namespace

Strings propose_libraries(const std::vector<layer::RecordedProgram>& programs,
                          const KernelFiles& files, const Path& manifest) {
  struct Shared {
    std::string file_name;
    std::set<std::string> callers;
  };
  std::map<std::string, Shared> by_text;
  const Strings libraries = library_sources(manifest);
  for (const layer::RecordedProgram& program : programs) {
    if (std::ranges::any_of(libraries,
                            [&](const auto& one) { return calls_library(program, one); }))
      continue;
    const std::vector<TextPart> parts = parts_of(program, files);
    std::string generated;
    for (const TextPart& part : parts) {
      if (part.file_name.empty() && has_kernel(part.text)) generated += part.text;
    }
    for (const TextPart& part : generated.empty() ? std::vector<TextPart>() : parts) {
      Shared& shared = by_text[part.text];
      shared.file_name = part.file_name;
      shared.callers.insert(sdk::fingerprint_of(generated).to_text());
    }
  }
  Strings lines;
  for (const auto& [text, shared] : by_text) {
    if (shared.callers.size() < kFewestCallers || has_kernel(text) || !defines_function(text))
      continue;
    const bool is_file = !shared.file_name.empty();
    const std::string file = is_file ? shared.file_name : "functions.cl";
    const std::string what =
        is_file ? file
                : fmt::format("the string that starts '{}'",
                              sdk::trim(sdk::split(text, "\r\n").front(), " \t").substr(0, 60));
    lines.push_back(fmt::format(
        "{} generated texts share the functions of {}, and only the recorded ones will load. As a "
        "library, it would serve any text:\n  [libraries.{}]\n  source = {}",
        shared.callers.size(), what, toml_key(Path(file).stem().native()), toml_string(file)));
  }
  return lines;
}

bool calls_library(const layer::RecordedProgram& program, std::string_view source) {
  const std::string digits = sdk::fingerprint_of(source).to_text();
  const std::string_view code = sdk::trim(sdk::without_byte_order_mark(source), " \t\r\n");
  const auto has_it = [&](std::string_view text) {
    return sdk::contains(text, digits) || sdk::contains(text, code);
  };
  return std::ranges::any_of(program.units, [&](const auto& unit) {
    return has_it(sdk::join(unit.strings, "")) ||
           std::ranges::any_of(unit.headers, [&](const auto& one) { return has_it(one.text); });
  });
}

}  // namespace clpack::packer
