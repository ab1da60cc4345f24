#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>

#include "packer/compiler/llvm/nvptx/nvptx.hpp"

namespace clpack::ir::nvptx {
namespace {

// The libdevice function for a remainder, which PTX has no instruction for, or for a product that
// must not be fused. Empty for any other instruction.
llvm::StringRef libdevice_name(const llvm::Instruction& instruction) {
  const bool is_double = instruction.getType()->getScalarType()->isDoubleTy();
  if (instruction.getOpcode() == llvm::Instruction::FRem) {
    return is_double ? "__nv_fmod" : "__nv_fmodf";
  }
  if (instruction.getOpcode() == llvm::Instruction::FMul && !instruction.hasAllowContract()) {
    return is_double ? "__nv_dmul_rn" : "__nv_fmul_rn";
  }
  return {};
}

llvm::Value* lower_operation(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  const llvm::StringRef name = libdevice_name(instruction);
  if (name.empty()) return nullptr;
  return call_by_lane(builder, llvm::SmallVector<llvm::Value*>(instruction.operand_values()),
                      [&](llvm::ArrayRef<llvm::Value*> scalars) {
                        llvm::Type* type = scalars[0]->getType();
                        return builder.CreateCall(
                            instruction.getModule()->getOrInsertFunction(name, type, type, type),
                            scalars);
                      });
}

// A library reads a setting by calling a "reflect" function with the setting's name. This replaces
// those calls with constants. libdevice's __CUDA_ARCH gets 0, which selects code for every GPU.
void resolve_reflect_calls(llvm::Module& module, const MathOptions& options) {
  rewrite_instructions(module, [&](llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
    llvm::StringRef setting;
    llvm::Value* value = nullptr;
    if ((callee == "__nvvm_reflect" || callee == "__clpack_reflect") &&
        llvm::getConstantStringInfo(call->getArgOperand(0), setting)) {
      const bool is_set = llvm::StringSwitch<bool>(setting)
                              .Case("__CUDA_FTZ", options.flushes_denormals)
                              .Case("__CUDA_PREC_SQRT", options.rounds_division_and_roots)
                              .Case("relaxed math", options.is_relaxed)
                              .Default(false);
      value = builder.getInt32(is_set ? 1 : 0);
    }
    return value;
  });
}

}  // namespace

MathOptions::MathOptions(const std::vector<std::string>& arguments) {
  const auto has = [&](const char* flag) { return llvm::is_contained(arguments, flag); };
  is_relaxed = has("-cl-fast-relaxed-math") || has("-cl-unsafe-math-optimizations");
  flushes_denormals = is_relaxed || has("-cl-denorms-are-zero");
  rounds_division_and_roots = has("-cl-fp32-correctly-rounded-divide-sqrt");
}

void lower_arithmetic(llvm::Module& module) { rewrite_instructions(module, lower_operation); }

void apply_math_options(llvm::Module& module, const MathOptions& options) {
  resolve_reflect_calls(module, options);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !options.flushes_denormals) continue;
    function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

}  // namespace clpack::ir::nvptx
