// LLVM takes some things for undefined behaviour that OpenCL C defines, or that drivers' older
// compilers let pass. It may then delete the code around them.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// With these, it is undefined to pass an infinity under fast math, or a variable that was never
// written, even to a function that ignores it.
template <class FunctionOrCall>
void drop_attributes(FunctionOrCall& function) {
  llvm::AttributeMask unwanted;
  unwanted.addAttribute(llvm::Attribute::NoFPClass).addAttribute(llvm::Attribute::NoUndef);
  unwanted.addAttribute("no-infs-fp-math").addAttribute("no-nans-fp-math");
  function.removeFnAttrs(unwanted);
  function.removeRetAttrs(unwanted);
  for (unsigned i = 0; i < function.arg_size(); ++i) function.removeParamAttrs(i, unwanted);
}

void drop_flags(llvm::Instruction& instruction) {
  // Kernels that are built for fast math still start a search from INFINITY, or divide by zero.
  if (llvm::isa<llvm::FPMathOperator>(instruction)) {
    instruction.setHasNoInfs(false);
    instruction.setHasNoNaNs(false);
  }
  // clang assumes that an unsigned index does not wrap, but `row[get_global_id(0) - 1]` does.
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    address->setNoWrapFlags(address->getNoWrapFlags().withoutNoUnsignedWrap());
  }
  instruction.setMetadata(llvm::LLVMContext::MD_noundef, nullptr);
  // Kernels often read one type through a pointer to another. Only AMD's driver is known to assume
  // that they do not, and its target needs that to use scalar loads.
  if (!instruction.getModule()->getTargetTriple().isAMDGPU()) {
    instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
  }
}

// OpenCL C leaves only the result of a division by zero unspecified. Drivers for CPUs divide by 1
// in that case too.
void guard_divisor(llvm::Instruction& division, llvm::IRBuilder<>& builder) {
  llvm::Value* divisor = division.getOperand(1);
  llvm::Value* is_zero = builder.CreateIsNull(divisor);
  division.setOperand(
      1, builder.CreateSelect(is_zero, llvm::ConstantInt::get(divisor->getType(), 1), divisor));
}

// Whether some inputs give poison, which spreads to all that is computed from it, where a driver
// gives an arbitrary number: a float that no integer holds, INT_MIN / -1, or __builtin_clz(0).
bool may_give_poison(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return llvm::is_contained({llvm::Intrinsic::abs, llvm::Intrinsic::ctlz, llvm::Intrinsic::cttz},
                              call->getIntrinsicID());
  }
  if (llvm::isa<llvm::ExtractElementInst>(instruction)) {
    return !llvm::isa<llvm::Constant>(instruction.getOperand(1));
  }
  const unsigned opcode = instruction.getOpcode();
  if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem) {
    return !match(instruction.getOperand(1), llvm::PatternMatch::m_StrictlyPositive());
  }
  return llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

// clang reads only the lowest bit of a bool in memory. Drivers take any byte but zero for true.
bool reads_bool(const llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::TruncInst>(instruction)) return false;
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction.getOperand(0));
  return instruction.getType()->isIntegerTy(1) && load != nullptr &&
         load->hasMetadata(llvm::LLVMContext::MD_range);
}

llvm::Value* drop_assumptions_of(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) drop_attributes(*call);
  drop_flags(instruction);
  if (reads_bool(instruction)) return builder.CreateIsNotNull(instruction.getOperand(0));
  if (instruction.isIntDivRem()) guard_divisor(instruction, builder);
  return may_give_poison(instruction) ? builder.CreateFreeze(builder.Insert(instruction.clone()))
                                      : nullptr;
}

}  // namespace

void drop_assumptions(llvm::Module& module) {
  for (llvm::Function& function : module) drop_attributes(function);
  rewrite_instructions(module, drop_assumptions_of);
  // In registers, a variable that is read before it is written shows as an undefined operand.
  run_passes(module, "function(sroa<preserve-cfg>)");
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::ShuffleVectorInst>(instruction)) zero_undefined_operands(instruction);
    }
  }
}

}  // namespace clpack::ir
