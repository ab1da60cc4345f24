// The before-and-after cases of the SPIR-V edits and of the translator, in tests/cases. They are
// among the packer's tests because they need SPIRV-Tools.
#include <fstream>
#include <spirv-tools/libspirv.hpp>

#include "packer/support/files.hpp"
#include "packer/targets/spirv/strip.hpp"
#include "sdk/base/text.hpp"
#include "sdk/spirv/barrier_loads.hpp"
#include "sdk/spirv/barrier_tails.hpp"
#include "sdk/spirv/contraction.hpp"
#include "sdk/spirv/one_kernel.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/spec_constants.hpp"
#include "sdk/spirv/stack_alignment.hpp"
#include "sdk/spirv/typed_copies.hpp"
#include "sdk/spirv/wrap_hints.hpp"
#include "sdk/translate/translate.hpp"
#include "tests/support/catch.hpp"

namespace clpack::packer {
namespace {

std::vector<Path> case_files(const char* folder, const char* extension) {
  std::vector<Path> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(Path(CLPACK_TESTS_DIR) / "cases" / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  REQUIRE(!files.empty());
  return files;
}

SpirvWords assembled(const std::string& text) {
  std::string messages;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_0);
  tools.SetMessageConsumer(collect_spirv_messages(messages));
  SpirvWords words;
  const bool is_valid = tools.Assemble(text, &words) && tools.Validate(words);
  INFO(messages);
  REQUIRE(is_valid);
  return words;
}

// The assembler numbers ids in the order of their first use, so a round trip makes modules that
// differ only in their ids equal.
std::string canonical_listing(const SpirvWords& words) {
  const auto listing = [](const SpirvWords& module) {
    std::string text;
    REQUIRE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0)
                .Disassemble(module, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER));
    return text;
  };
  return listing(assembled(listing(words)));
}

// The lines of a diff that start with a space or with `sign`.
std::string side_of_diff(std::string_view diff, char sign) {
  std::string text;
  for (const std::string_view line : sdk::split(diff, "\n")) {
    if (line.starts_with(' ') || line.starts_with(sign)) text += sdk::concat(line.substr(1), '\n');
  }
  return text;
}

sdk::Secret edited(std::string_view edit, sdk::Secret module) {
  using namespace sdk::spirv;
  if (edit == "barrier_loads") return with_volatile_loads_before_barriers(module);
  if (edit == "barrier_tails") return with_one_tail_per_barrier(module);
  if (edit == "contraction") return with_contraction_off(module);
  if (edit == "fma_as_intrinsic") return with_optional_fma_as_intrinsic(module);
  if (edit == "one_kernel") return cut_to_kernel(module, "work").value_or(sdk::Secret());
  if (edit == "stack_alignment") return with_aligned_stacks(module);
  if (edit == "typed_copies") return with_typed_copies(module);
  if (edit == "fma_as_mad") {
    replace_optional_fma_with_mad(module);
  } else if (edit == "spec_constants") {
    set_spec_constants(module, std::vector<uint64_t>{7, 0});
  } else {
    REQUIRE(edit == "wrap_hints");
    module.truncate(remove_wrap_hints(module));
  }
  return module;
}

}  // namespace

// A file is named EDIT.CASE.diff.
TEST_CASE("each edit of SPIR-V makes the change that its diff shows", "[cases]") {
  for (const Path& file : case_files("spirv", ".diff")) {
    INFO(file.filename());
    const std::string diff = read_text(file);
    const SpirvWords before = assembled(side_of_diff(diff, '-'));
    const sdk::Secret after = edited(file.stem().stem().native(), sdk::Secret(bytes_of(before)));
    CHECK(canonical_listing(words_of(after)) ==
          canonical_listing(assembled(side_of_diff(diff, '+'))));
  }
}

// With CLPACK_UPDATE_CASES=1, the test writes the .cl files. Read the diff before you commit them.
TEST_CASE("each module translates to the OpenCL C beside it", "[cases]") {
  for (const Path& file : case_files("translate", ".spvasm")) {
    INFO(file.filename());
    const SpirvWords module = assembled(read_text(file));
    const std::string text(sdk::text_of(sdk::translate_to_opencl_c(bytes_of(module)).text));
    const Path expected = Path(file).replace_extension(".cl");
    if (std::getenv("CLPACK_UPDATE_CASES") != nullptr) std::ofstream(expected) << text;
    CHECK(text == read_text(expected));
  }
}

}  // namespace clpack::packer
