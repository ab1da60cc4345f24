// The rewrites between clang and a back end, in the order in which main.cpp applies them.
#pragma once

#include "packer/compiler/llvm/rewriting.hpp"

namespace clpack::ir {

// ---- For every target ----

// A kernel that the source declares, as against those that clang makes of blocks and constructors.
bool is_kernel(const llvm::Function& function);
bool is_block(const llvm::Function& function);

// From the kernel's metadata of that kind, such as "kernel_arg_type". Empty if it has none.
llvm::StringRef argument_text(const llvm::Function& kernel, const char* kind, unsigned position);

// Takes away what LLVM would assume beyond OpenCL C and drivers: that no divisor is zero, that no
// float is infinite under fast math, that every variable is written before it is read, and so on.
// It comes first, since even inlining folds instructions.
void drop_assumptions(llvm::Module& module);

// clang puts a kernel's code in a function that the kernel calls. This puts it back.
void inline_kernel_bodies(llvm::Module& module);

void describe_kernels(const llvm::Module& module, protocol::AnswerT& answer);

// Replaces the names and the user's type names in the kernels' argument metadata.
void hide_arguments(llvm::Module& module);

// Makes all but the kernels internal, drops what they do not use, and renames the rest. This also
// keeps later passes from taking a user's convert_rgb for a built-in function.
void hide_names(llvm::Module& module);

// Calls OpenCL C's cbrt in place of C's cbrtf, and likewise for the other math functions.
void lower_clang_builtins(llvm::Module& module);

// OpenCL C's function for an intrinsic such as llvm.cos, which no GPU has an exact instruction for.
// Empty for any other intrinsic.
llvm::StringRef transcendental_name(llvm::Intrinsic::ID id);

// Makes each of LLVM's atomic instructions relaxed, with a fence beside it for its order. They come
// from __sync_ and __atomic_ functions. OpenCL 1.x and NVIDIA's GPUs before sm_70 have no orders.
void replace_orders_with_fences(llvm::Module& module);

// ---- For GPUs ----

// Calls those functions, one lane at a time.
void lower_transcendentals(llvm::Module& module);

// ---- For SPIR-V ----

// Moves variables to registers. No more is optimized: a driver does that better, for its device.
void simplify(llvm::Module& module);

// Gives a function its own copy of each struct argument that it may write. From SPIR-V, Intel's CPU
// runtime would let the work-items of a group share one.
void copy_written_arguments(llvm::Module& module);

// Gives barriers, fences and atomics the constant flags, orders and scopes that drivers insist on.
void lower_synchronization(llvm::Module& module);

// Turns relaxed atomic instructions on 8 and 16 bits into ones on 32 bits.
void widen_narrow_atomics(llvm::Module& module);
bool is_narrower_than_word(const llvm::Type* type);

// Rewrites the calls of OpenCL C's functions that no instruction of SPIR-V stands for as they are.
void lower_builtins(llvm::Module& module);

// Turns LLVM's intrinsics into OpenCL C's functions, or plain arithmetic. True if the only uses of
// fma() are those that stand for a*b+c.
bool lower_intrinsics(llvm::Module& module);
llvm::Value* expand_integer_intrinsic(llvm::IntrinsicInst& call, llvm::IRBuilder<>& builder);

// Leaves only the integers and vectors that SPIR-V has.
bool is_spirv_value_type(const llvm::Type* type);
void legalize_integers(llvm::Module& module);
void split_wide_integers(llvm::Module& module);

// Replaces the types that SPIR-V lacks, such as empty arrays, and splits long tables.
void legalize_memory(llvm::Module& module);

// Writes the bytes as a copy from a constant, which drivers know for what it is.
void fill_memory(llvm::IRBuilder<>& builder, llvm::Value* to, llvm::Align alignment, uint8_t value,
                 uint64_t size);
constexpr uint64_t kLargestFill = 1024;  // constant memory is scarce

// Zero takes the place of every undefined value. A driver may delete code that uses one.
void define_undefined_values(llvm::Module& module);
void zero_undefined_operands(llvm::Instruction& instruction);

void legalize_control_flow(llvm::Module& module);

}  // namespace clpack::ir
