// From source, a driver fuses a*b+c only where the hardware can. SPIR-V cannot say that, so the
// packer writes fma() for it and marks the module.
#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk::spirv {

// The OpSourceExtension of a module whose source never calls fma() itself.
constexpr std::string_view kOptionalFma = "clpack_optional_fma";

// These change nothing in a module without the mark.

// For a device that would emulate fma().
void replace_optional_fma_with_mad(MutableBytes module);

// For a driver that turns an imported function into LLVM's of that name. Each becomes a call of
// llvm.fmuladd, as in its builds of source.
Secret with_optional_fma_as_intrinsic(ByteView module);

}  // namespace clpack::sdk::spirv
