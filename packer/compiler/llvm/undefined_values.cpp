#include <llvm/IR/Constants.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

llvm::Constant* defined(llvm::Constant* constant) {
  if (llvm::isa<llvm::UndefValue>(constant)) {
    return llvm::Constant::getNullValue(constant->getType());
  }
  if (!llvm::isa<llvm::ConstantAggregate>(constant)) return constant;
  llvm::SmallVector<llvm::Constant*> parts;
  for (llvm::Value* part : constant->operands()) {
    parts.push_back(defined(llvm::cast<llvm::Constant>(part)));
  }
  if (auto* type = llvm::dyn_cast<llvm::StructType>(constant->getType())) {
    return llvm::ConstantStruct::get(type, parts);
  }
  if (auto* type = llvm::dyn_cast<llvm::ArrayType>(constant->getType())) {
    return llvm::ConstantArray::get(type, parts);
  }
  return llvm::ConstantVector::get(parts);
}

bool holds_floats(const llvm::Type* type) {
  return type->isFloatingPointTy() || llvm::any_of(type->subtypes(), holds_floats);
}

// Where each life of the variable begins. Intel's CPU runtime 2026 lets work-items share a variable
// that has no such mark.
llvm::SmallVector<llvm::Instruction*> life_starts(llvm::AllocaInst& variable) {
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::User* user : variable.users()) {
    auto* mark = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (mark != nullptr && mark->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      starts.push_back(mark);
  }
  if (!starts.empty()) return starts;
  return {llvm::IRBuilder<>(variable.getNextNode()).CreateLifetimeStart(&variable)};
}

// Once a driver has moved an array to registers, an unwritten element is an undefined value too. A
// driver may then delete a call that takes it, and only a*b+c is a call in SPIR-V but not in
// source. So floats alone are cleared, and only in arrays small enough for registers.
void clear_variable(llvm::AllocaInst& variable) {
  constexpr uint64_t kLargestStore = 256;  // Clover crashes on a fill; LLVM unrolls a store.
  llvm::Type* type = variable.getAllocatedType();
  const uint64_t size = variable.getDataLayout().getTypeAllocSize(type);
  for (llvm::Instruction* start : life_starts(variable)) {
    if (!holds_floats(type) || size > kLargestFill) continue;
    llvm::IRBuilder<> builder(start->getNextNode());
    if (size <= kLargestStore) {
      builder.CreateAlignedStore(llvm::Constant::getNullValue(type), &variable,
                                 variable.getAlign());
    } else {
      fill_memory(builder, &variable, variable.getAlign(), 0, size);
    }
  }
}

// An undefined element becomes a copy of another. A zero after a char3 would crash the code
// generator of Intel's CPU runtime 2026.
void define_elements(llvm::ShuffleVectorInst& shuffle) {
  llvm::SmallVector<int> mask(shuffle.getShuffleMask());
  const auto* first = llvm::cast<llvm::FixedVectorType>(shuffle.getOperand(0)->getType());
  const int count = static_cast<int>(first->getNumElements());
  for (int& element : mask) {
    if (element >= count && llvm::isa<llvm::UndefValue>(shuffle.getOperand(1)))
      element = llvm::PoisonMaskElem;
  }
  const int last = std::max(0, *llvm::max_element(mask));
  std::ranges::replace(mask, llvm::PoisonMaskElem, last);
  shuffle.setShuffleMask(mask);
}

llvm::Value* define_operands(llvm::Instruction& instruction, llvm::IRBuilder<>& /*builder*/) {
  if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
    define_elements(*shuffle);
  zero_undefined_operands(instruction);
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) clear_variable(*variable);
  return llvm::isa<llvm::FreezeInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

}  // namespace

void zero_undefined_operands(llvm::Instruction& instruction) {
  for (llvm::Use& operand : instruction.operands()) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    if (constant != nullptr && !constant->getType()->isTargetExtTy()) operand = defined(constant);
  }
}

void define_undefined_values(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer() || variable.getAddressSpace() == kLocalSpace) continue;
    variable.setInitializer(defined(variable.getInitializer()));
  }
  rewrite_instructions(module, define_operands);
}

}  // namespace clpack::ir
