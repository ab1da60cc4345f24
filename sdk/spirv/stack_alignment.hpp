#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// Gives each kernel that takes an image an anchor on a 64-byte boundary. A compiler for a CPU must
// then align the kernel's stack, and so the vector registers that it saves there round each call of
// an image function. SPIR-V has no other way to ask.
Secret with_aligned_stacks(ByteView module);

}  // namespace clpack::sdk::spirv
