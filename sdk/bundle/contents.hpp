// The room that the library reserves for its BundleContents. The packer finds it by its marker and
// fills it in place. So it needs no compiler, and the file's layout stays fit for signing.
#pragma once

#include <array>
#include <cstdint>

#include "contents_generated.h"

#define CLPACK_BUNDLE_MARKER "The contents of a clpack bundle, version "

namespace clpack::sdk::bundle {

constexpr size_t kContentsSize = 16 << 10;

// The contents are the XOR of two arrays that each look random. That stops a search of the file for
// keys, and no more.
struct ReservedRoom {
  std::array<char, 64> marker{CLPACK_BUNDLE_MARKER CLPACK_VERSION};
  std::array<uint8_t, kContentsSize> mask{};
  std::array<uint8_t, kContentsSize> masked{};
};

}  // namespace clpack::sdk::bundle
