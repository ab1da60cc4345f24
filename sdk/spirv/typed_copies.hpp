#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// Clover crashes on an OpCopyMemorySized from constant memory, which is how a private array gets
// its initial value. And it makes any other copy in whole words, even one that is not aligned. This
// turns both kinds into the OpCopyMemory of an array.
Secret with_typed_copies(ByteView module);

}  // namespace clpack::sdk::spirv
