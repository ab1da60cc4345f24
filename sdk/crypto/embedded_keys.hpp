// How `clpack embed` and `clpack bundle` put keys into a product. The keys are unmasked only inside
// the SDK, so that no call into it carries a key that the tool would take.
//
// The bytes are a random mask, and then as many masked bytes. Under the mask, each item is its
// kind, its size in two bytes and its value. Products keep these bytes, so the layout may only gain
// kinds.
#pragma once

#include "sdk/crypto/key_ring.hpp"

namespace clpack::sdk {

enum class Embedded : uint8_t {
  kSigner = 1,  // The three kinds of key are raw.
  kProductKey = 2,
  kIssuer = 3,
  kMachineFile = 4,  // A path in UTF-8, for the places of licenses that follow it.
  kLicenses = 5,     // A path in UTF-8.
};

// Paths among the items are taken as product_path takes them, from the module that holds `anchor`.
void add_embedded_keys(KeyRing& keys, ByteView masked, const void* anchor);

}  // namespace clpack::sdk
