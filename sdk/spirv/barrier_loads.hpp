#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// PoCL 7 computes a value again after a barrier, in place of saving it. It repeats loads too,
// though the memory may have changed, unless they are volatile. This makes volatile each load of
// shared memory whose result is needed past a barrier, directly or through other values. In a
// function with a barrier, the start of a loop counts as one. A copy from shared memory becomes
// volatile too, and the result of a vload or of a helper goes through a volatile variable.
//
// Such a load is slower. So a buffer argument that its kernel only reads is left as it is, and is
// still at risk, as from source, if the same buffer is also passed as an output.
Secret with_volatile_loads_before_barriers(ByteView module);

}  // namespace clpack::sdk::spirv
