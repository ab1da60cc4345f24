#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// Gives every kernel the mode ContractionOff, unless the module was compiled for fast math.
Secret with_contraction_off(ByteView module);

}  // namespace clpack::sdk::spirv
