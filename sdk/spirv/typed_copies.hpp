#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// Clover crashes on an OpCopyMemorySized from constant memory, which is how a private array gets
// its initial value. And it makes any other in whole words, whatever its alignment. This turns the
// first kind, and short ones of the second, into the OpCopyMemory of an array.
Secret with_typed_copies(ByteView module);

}  // namespace clpack::sdk::spirv
