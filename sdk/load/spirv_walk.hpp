// Just enough of SPIR-V to change words of a module in place.
#pragma once

#include <algorithm>

#include "sdk/base/bytes.hpp"
#include "sdk/base/failure.hpp"

namespace clpack::sdk {

// One instruction. Word 0 holds its length and opcode.
class SpirvInstruction {
 public:
  explicit SpirvInstruction(MutableBytes bytes) : bytes_(bytes) {}

  uint32_t opcode() const { return get(0) & 0xffff; }
  size_t length() const { return bytes_.size() / 4; }
  std::string_view text_from(size_t at) const { return text_of(bytes_.subspan(4 * at)); }
  uint32_t get(size_t at) const { return from_little_endian<uint32_t>(bytes_.subspan(4 * at)); }
  void set(size_t at, uint64_t value) const {
    std::ranges::copy(little_endian(static_cast<uint32_t>(value)), bytes_.subspan(4 * at).begin());
  }

 private:
  MutableBytes bytes_;
};

// Calls `visit` with each instruction until it returns false.
template <class Visit>
void walk_spirv(MutableBytes module, const Visit& visit) {
  constexpr size_t kHeaderSize = 20;
  for (size_t at = kHeaderSize, size = 0; at + 4 <= module.size(); at += size) {
    size = size_t{4} * (from_little_endian<uint32_t>(module.subspan(at)) >> 16);
    if (size == 0 || size > module.size() - at) {
      fail(CLPACK_ERROR_DAMAGED, "the pack is damaged: a SPIR-V payload is malformed");
    }
    if (!visit(SpirvInstruction(module.subspan(at, size)))) return;
  }
}

}  // namespace clpack::sdk
