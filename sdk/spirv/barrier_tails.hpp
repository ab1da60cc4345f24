#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// PoCL copies all that follows `if (a) { barrier(...); if (b) ...; }` once for each edge that
// leaves the outer `if`. With two edges, every work-item takes the first one's side of `b`. This
// puts an anchor where the inner `if` ends, so that LLVM keeps that block and its one edge.
Secret with_one_tail_per_barrier(ByteView module);

}  // namespace clpack::sdk::spirv
