// A module as the words that SPIRV-Tools takes.
#pragma once

#include <bit>

#include "packer/model/error.hpp"
#include "sdk/spirv/reader.hpp"

namespace clpack::packer {

static_assert(std::endian::native == std::endian::little, "a pack's SPIR-V is little-endian");

using SpirvWords = std::vector<uint32_t>;

inline ByteView bytes_of(const SpirvWords& words) {
  return {reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(uint32_t)};
}

// Padded with zeros.
inline SpirvWords words_of(ByteView bytes) {
  SpirvWords words((bytes.size() + 3) / 4);
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

inline sdk::spirv::Module instructions_of(const SpirvWords& words) {
  return sdk::spirv::Module(bytes_of(words));
}

}  // namespace clpack::packer
