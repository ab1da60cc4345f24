#include "sdk/translate/output.hpp"

#include <algorithm>

#include "sdk/crypto/primitives.hpp"
#include "sdk/spirv/library_names.hpp"

namespace clpack::sdk::translate {
namespace {

constexpr size_t kBaseBudget = 16 << 20;
constexpr size_t kBudgetPerModuleByte = 64;
constexpr std::string_view kNoContraction =
    "#ifndef __FAST_RELAXED_MATH__\n#pragma OPENCL FP_CONTRACT OFF\n#endif\n";

// The first of "z0_", "z1_" and so on that no kernel's name starts with.
std::string unused_prefix(const ModuleIndex& module) {
  std::unordered_set<std::string_view> taken;
  for (const EntryPoint& kernel : module.entry_points) {
    taken.insert(kernel.name.substr(0, kernel.name.find('_')));
  }
  size_t number = 0;
  while (taken.contains(concat('z', number))) ++number;
  return concat('z', number, '_');
}

// A library shares its text with a caller and with other libraries, which cannot know this prefix.
std::string private_prefix(ByteView module) {
  return concat(spirv::kPrivateNameStart, to_hex(sha256(module)).substr(0, 16), '_');
}

}  // namespace

Output::Output(const ModuleIndex& module, ByteView bytes)
    : is_library_(!module.exports.empty()),
      prefix_(is_library_ ? private_prefix(bytes) : unused_prefix(module)),
      budget_(kBaseBudget +
              std::min(bytes.size(), SIZE_MAX / 2 / kBudgetPerModuleByte) * kBudgetPerModuleByte) {}

void Output::add_function(const Text& head, const Text& body) {
  charge(head.size());
  // At file scope, the pragma would reach into a library's caller.
  const size_t start = head.find("{\n") + 2;
  write(functions_, head.substr(0, start), is_library_ ? kNoContraction : "", head.substr(start),
        body, "}\n");
}

void Output::charge(size_t amount) {
  if (amount > budget_) {
    throw Untranslatable(concat("the module's OpenCL C would be more than ", kBudgetPerModuleByte,
                                " times its size, plus ", kBaseBudget >> 20U, " MiB"));
  }
  budget_ -= amount;
}

Translation Output::finish() const {
  Text pragmas;
  for (const std::string_view extension : extensions_) {
    write(pragmas, "#ifdef ", extension, "\n#pragma OPENCL EXTENSION ", extension,
          " : enable\n#endif\n");
  }
  // It follows the declarations, whose helpers for a*b+c are there to be contracted.
  const std::string_view contraction = is_library_ ? "" : kNoContraction;
  const std::array<std::string_view, 4> parts = {pragmas, declarations_, contraction, functions_};
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  Translation translation{Secret(size), language_};
  uint8_t* end = translation.text.data();
  for (const std::string_view part : parts) end = std::ranges::copy(bytes_of(part), end).out;
  return translation;
}

}  // namespace clpack::sdk::translate
