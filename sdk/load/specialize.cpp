#include "sdk/load/specialize.hpp"

#include <algorithm>
#include <map>

#include "sdk/load/spirv_walk.hpp"

namespace clpack::sdk {
namespace {

// From the SPIR-V specification.
constexpr uint32_t kOpSpecConstantTrue = 48;
constexpr uint32_t kOpSpecConstantFalse = 49;
constexpr uint32_t kOpSpecConstant = 50;
constexpr uint32_t kOpFunction = 54;
constexpr uint32_t kOpDecorate = 71;
constexpr uint32_t kDecorationSpecId = 1;

// Decorations come before constants, and both before the first function.
void specialize_spirv(MutableBytes module, const std::vector<uint64_t>& values) {
  std::map<uint32_t, uint64_t> value_of_id;
  walk_spirv(module, [&](const SpirvInstruction& words) {
    const uint32_t opcode = words.opcode();
    const size_t length = words.length();
    if (opcode == kOpDecorate && length == 4 && words.get(2) == kDecorationSpecId &&
        words.get(3) < values.size()) {
      value_of_id[words.get(1)] = values[words.get(3)];
    }
    const bool is_constant = opcode >= kOpSpecConstantTrue && opcode <= kOpSpecConstant;
    if (is_constant && length >= 3 && value_of_id.contains(words.get(2))) {
      const uint64_t value = value_of_id[words.get(2)];
      if (opcode != kOpSpecConstant) {
        words.set(0, length << 16 | (value != 0 ? kOpSpecConstantTrue : kOpSpecConstantFalse));
      }
      if (length > 3) words.set(3, value);
      if (length > 4) words.set(4, value >> 32);
    }
    return opcode != kOpFunction;
  });
}

}  // namespace

void specialize(MutableBytes payload, schema::Form form, const schema::Entry& entry,
                const Request& request) {
  if (request.constants.empty() || items(entry.constants()).size() > 0) return;
  if (form == schema::Form::Spirv) specialize_spirv(payload, request.constants);
  for (const schema::Patch* patch : items(entry.patches())) {
    auto big_endian = little_endian(request.constants[patch->constant()]);
    std::ranges::reverse(big_endian);
    std::ranges::copy(to_hex(big_endian), payload.subspan(patch->offset(), kPatchSize).begin());
  }
}

}  // namespace clpack::sdk
