// Writes lowered IR as SPIR-V, in the plain forms that old drivers' readers take: version 1.0
// unless an instruction needs more, typed pointers, and no name but the kernels'.
//
// Neither existing writer serves. LLVM 22's own back end writes invalid modules for ordinary
// kernels, and has no device-side enqueue. Khronos's SPIRV-LLVM-Translator must be built for the
// exact release of LLVM, and Debian 12 has none for LLVM 22.
#pragma once

#include <llvm/IR/Module.h>

namespace clpack::ir {

// Throws a SourceFault, with its line, for whatever no OpenCL driver could load.
std::vector<uint8_t> write_spirv(llvm::Module& module, bool has_optional_fma);

}  // namespace clpack::ir
