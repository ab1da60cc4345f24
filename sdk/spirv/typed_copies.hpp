#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// Clover crashes on an OpCopyMemorySized from constant memory, which is how a private array gets
// its initial value. And it makes any other in whole words, whatever its alignment. This turns both
// kinds, where the size is fixed, into the OpCopyMemory of an array of bytes.
Secret with_typed_copies(ByteView module);

}  // namespace clpack::sdk::spirv
