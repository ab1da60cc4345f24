#include "packer/compiler/source_text.hpp"

#include <algorithm>

#include "packer/support/tokens.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/constants.hpp"
#include "sdk/select/normal_text.hpp"

namespace clpack::packer {
namespace {

constexpr std::string_view kConstantFunction = "__clpack_constant_";
constexpr std::string_view kUseVariants =
    "A constant is a value that is known only when the program is loaded; list it under `variants` "
    "instead";

// A character at a time in octal, where a string literal could not hold it.
std::string c_string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_special = code < ' ' || code > '~' || sdk::contains("\"\\?", {&letter, 1});
    literal += is_special ? fmt::format("\\{:03o}", code) : std::string(1, letter);
  }
  return literal + '"';
}

bool mentions_line_number(const Job& job) {
  const auto in_file = [](const SourceFile& file) { return sdk::mentions_line_number(file.text); };
  return std::ranges::any_of(job.sources->files, in_file) ||
         std::ranges::any_of(job.sources->headers, in_file) ||
         sdk::mentions_line_number(sdk::format_defines(job.defines));
}

}  // namespace

std::string constant_expression(schema::ConstantType type, uint64_t bits) {
  if (type == schema::ConstantType::Float) return fmt::format("as_float({:#x}U)", bits);
  if (type == schema::ConstantType::Double) return fmt::format("as_double({:#x}UL)", bits);
  return fmt::format("({}){:#x}UL", sdk::constant_type_name(type), bits);
}

std::string constants_text(const Job& job, const OpenConstant& open) {
  if (job.constants.empty()) return {};
  std::string text;
  for (size_t i = 0; i < job.constants.size(); ++i) {
    const schema::ConstantT& constant = job.constants[i];
    const std::string body =
        job.constant_bits ? fmt::format("return {};", constant_expression(constant.type,
                                                                          job.constant_bits->at(i)))
                          : open(i, constant);
    if (constant.type == schema::ConstantType::Double) {
      text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    text += fmt::format(
        "{0} {1}{2}(void) {{ {3} }}\n#define {4} "
        "({1}{2}())\n",
        sdk::constant_type_name(constant.type), kConstantFunction, i, body, constant.name);
  }
  return text;
}

std::string literal_constants_text(const Job& job) {
  std::string text;
  for (const schema::ConstantT& constant : job.constants) {
    const uint64_t bits = constant.default_bits != 0 ? constant.default_bits : 1;
    text +=
        fmt::format("#define {} {}\n", constant.name, sdk::format_constant(constant.type, bits));
  }
  return text;
}

void fail_misused_constant(const Job& job, std::string_view diagnostics) {
  std::vector<std::string> names;
  names.reserve(job.constants.size());
  for (const schema::ConstantT& constant : job.constants) names.push_back(constant.name);
  fail("a constant ({}) stands where the compiler must know its value. {}.\n{}",
       sdk::join(names, ", "), kUseVariants, diagnostics);
}

void refuse_quoted_constants(const Job& job, std::string_view preprocessed) {
  for (const Token& token : tokenize(preprocessed)) {
    if (token.text.starts_with('"') && sdk::contains(token.text, kConstantFunction)) {
      fail_misused_constant(job, "A macro turns it into a string with #.");
    }
  }
}

std::string joined_source(const Job& job, std::string_view driver_macros,
                          std::string_view constants) {
  // Our own lines come first, so that no define of the user's can change them. Flag 3 makes them a
  // system header's, whose use of macros is not traced. Preprocessed text starts at the pragma.
  std::string text =
      fmt::format("# 1 \"<driver>\" 3\n{}{}#pragma clpack source\n# 1 \"<manifest>\"\n",
                  driver_macros, constants);
  for (const std::string& name : job.undefined) text += fmt::format("#undef {}\n", name);
  for (const auto& [name, value] : job.defines) {
    // As with -D, a value ends at a line break. The blank line absorbs a final backslash.
    const std::string_view macro = std::string_view(name).substr(0, name.find('('));
    text += fmt::format("#undef {}\n#define {} {}\n\n", macro, name,
                        value.substr(0, value.find_first_of("\r\n")));
  }
  if (const auto& library = job.sources->library; library && !library->includes_header) {
    text += fmt::format("#include \"{}\"\n", library->public_files.at(0).native());
  }
  // Messages should give a file's own lines, but __LINE__ must count those of the whole text.
  const bool counts_on = mentions_line_number(job);
  std::ptrdiff_t line = 1;
  for (const SourceFile& file : job.sources->files) {
    text += fmt::format("#line {} {}\n{}\n\n", line, c_string_literal(file.name), file.text);
    if (counts_on) line += std::ranges::count(file.text, '\n');
  }
  return text;
}

std::vector<std::string> include_path(const Sources& sources) {
  std::vector<std::string> path;
  const auto add = [&](const Path& folder) {
    std::string name = std::filesystem::relative(folder, sources.root).generic_string();
    // A compiler reads a meaning into these at the start of a path.
    if (name.find_first_of("-=@$") == 0) name.insert(0, "./");
    if (std::ranges::find(path, name) == path.end()) path.push_back(std::move(name));
  };
  for (const SourceFile& file : sources.files) add(file.path.parent_path());
  for (const Path& folder : sources.include_folders) add(folder);
  return path;
}

}  // namespace clpack::packer
