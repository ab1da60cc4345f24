#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

constexpr llvm::AtomicOrdering kRelaxed = llvm::AtomicOrdering::Monotonic;

// Makes the instruction relaxed if it is an `Access`, and notes the order that it had.
template <class Access>
void relax(llvm::Instruction& instruction, llvm::AtomicOrdering& order) {
  auto* access = llvm::dyn_cast<Access>(&instruction);
  if (access == nullptr) return;
  access->setSyncScopeID(llvm::SyncScope::System);
  if constexpr (std::is_same_v<Access, llvm::AtomicCmpXchgInst>) {
    order = access->getMergedOrdering();
    access->setSuccessOrdering(kRelaxed);
    access->setFailureOrdering(kRelaxed);
  } else {
    order = access->getOrdering();
    access->setOrdering(kRelaxed);
  }
}

llvm::Value* replace_order(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  if (!instruction.isAtomic()) return nullptr;
  llvm::AtomicOrdering order = kRelaxed;
  relax<llvm::LoadInst>(instruction, order);
  relax<llvm::StoreInst>(instruction, order);
  relax<llvm::AtomicRMWInst>(instruction, order);
  relax<llvm::AtomicCmpXchgInst>(instruction, order);
  if (llvm::isReleaseOrStronger(order)) builder.CreateFence(order);
  builder.SetInsertPoint(instruction.getNextNode());
  if (llvm::isAcquireOrStronger(order)) builder.CreateFence(order);
  return nullptr;
}

}  // namespace

void replace_orders_with_fences(llvm::Module& module) {
  rewrite_instructions(module, replace_order);
}

}  // namespace clpack::ir
