// OpenCL C for NVIDIA's GPUs, compiled as NVIDIA's own OpenCL compiler would.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir::nvptx {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kConstantSpace = 4;

// The request must name libdevice as its library.
std::vector<uint8_t> generate_ptx(llvm::Module& module, const protocol::RequestT& request);

// ---- The steps, in order ----

// What OpenCL's build options ask of arithmetic.
struct MathOptions {
  explicit MathOptions(const std::vector<std::string>& arguments);

  bool is_relaxed = false;
  bool flushes_denormals = false;
  bool rounds_division_and_roots = false;
};

// The PTX section from which the driver answers CL_KERNEL_ATTRIBUTES. LLVM cannot write it.
std::string attributes_section(const llvm::Module& module);

// PTX has no way to write a letter that is not ASCII, and the driver finds a kernel by its name.
void check_kernel_names(const llvm::Module& module);

// Empty asm statements lose their operands. clang's own atomics, such as __atomic_load_n, get a
// fence on each side in place of an order, which GPUs before sm_70 lack.
void legalize_instructions(llvm::Module& module);

// Before linking: calls libdevice for each remainder, and for each product that the source does not
// let be fused.
void lower_arithmetic(llvm::Module& module);

// builtins/library.cl, as bitcode.
llvm::MemoryBufferRef builtin_library();

// After linking: gives the options to libdevice and to builtins/library.cl.
void apply_math_options(llvm::Module& module, const MathOptions& options);

// Turns reqd_work_group_size into PTX's .reqntid.
void require_group_sizes(llvm::Module& module);

// A private array stays in slow memory unless the loops over it are unrolled, and kernels count on
// NVIDIA's compiler to unroll long ones. Unrolling other long loops would cost too many registers.
void unroll_array_loops(llvm::PassBuilder& builder);

// PTX names an image or sampler in each instruction that uses one. The first step lets the
// optimizer reduce each to a kernel's parameter or a constant, and the second binds them.
void prepare_images(llvm::Module& module);
void bind_images(llvm::Module& module);

// Turns printf into vprintf, which the driver supplies.
void lower_printf(llvm::Module& module);

// Pads the vectors in initializers, and refuses the variables that PTX cannot initialize.
void legalize_variables(llvm::Module& module);

}  // namespace clpack::ir::nvptx
