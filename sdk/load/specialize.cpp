#include "sdk/load/specialize.hpp"

#include <algorithm>
#include <map>

#include "sdk/base/failure.hpp"

namespace clpack::sdk {
namespace {

// From the SPIR-V specification.
constexpr size_t kSpirvHeaderWords = 5;
constexpr uint32_t kOpSpecConstantTrue = 48;
constexpr uint32_t kOpSpecConstantFalse = 49;
constexpr uint32_t kOpSpecConstant = 50;
constexpr uint32_t kOpFunction = 54;
constexpr uint32_t kOpDecorate = 71;
constexpr uint32_t kDecorationSpecId = 1;

class SpirvWords {
 public:
  explicit SpirvWords(MutableBytes bytes) : bytes_(bytes) {}
  size_t size() const { return bytes_.size() / 4; }
  uint32_t get(size_t at) const { return from_little_endian<uint32_t>(bytes_.subspan(4 * at)); }
  void set(size_t at, uint64_t value) const {
    std::ranges::copy(little_endian(static_cast<uint32_t>(value)), bytes_.subspan(4 * at).begin());
  }

 private:
  MutableBytes bytes_;
};

// Decorations come before constants, and both before the first function.
void specialize_spirv(SpirvWords words, const std::vector<uint64_t>& values) {
  std::map<uint32_t, uint64_t> value_of_id;
  for (size_t at = kSpirvHeaderWords, length = 0; at < words.size(); at += length) {
    const uint32_t opcode = words.get(at) & 0xffff;
    length = words.get(at) >> 16;
    if (length == 0 || length > words.size() - at) {
      fail(CLPACK_ERROR_DAMAGED, "the pack is damaged: a SPIR-V payload is malformed");
    }
    if (opcode == kOpFunction) return;
    if (opcode == kOpDecorate && length == 4 && words.get(at + 2) == kDecorationSpecId &&
        words.get(at + 3) < values.size()) {
      value_of_id[words.get(at + 1)] = values[words.get(at + 3)];
    }
    if (opcode < kOpSpecConstantTrue || opcode > kOpSpecConstant || length < 3) continue;
    const auto value = value_of_id.find(words.get(at + 2));
    if (value == value_of_id.end()) continue;
    if (opcode != kOpSpecConstant) {
      words.set(at,
                length << 16 | (value->second != 0 ? kOpSpecConstantTrue : kOpSpecConstantFalse));
    }
    if (length > 3) words.set(at + 3, value->second);
    if (length > 4) words.set(at + 4, value->second >> 32);
  }
}

}  // namespace

void specialize(MutableBytes payload, schema::Form form, const schema::Entry& entry,
                const Request& request) {
  if (request.constants.empty() || items(entry.constants()).size() > 0) return;
  if (form == schema::Form::Spirv) specialize_spirv(SpirvWords(payload), request.constants);
  for (const schema::Patch* patch : items(entry.patches())) {
    auto big_endian = little_endian(request.constants[patch->constant()]);
    std::ranges::reverse(big_endian);
    std::ranges::copy(to_hex(big_endian), payload.subspan(patch->offset(), kPatchSize).begin());
  }
}

}  // namespace clpack::sdk
