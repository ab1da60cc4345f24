// Rewrites or refuses what the PTX back end would abort on, or get wrong.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "packer/compiler/llvm/nvptx/nvptx.hpp"

namespace clpack::ir::nvptx {
namespace {

// LLVM's own fence needs sm_70.
llvm::Value* lower_fence(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  if (!llvm::isa<llvm::FenceInst>(instruction)) return nullptr;
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_membar_gl, {});
}

// Portable code gives an empty asm statement "r" operands of any size, but in PTX "r" is 32 bits.
llvm::Value* lower_empty_asm(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !call->isInlineAsm()) return nullptr;
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call->getCalledOperand());
  if (!assembly.getAsmString().trim().empty()) return nullptr;
  if (assembly.hasSideEffects()) {
    llvm::FunctionType* type = llvm::FunctionType::get(builder.getVoidTy(), false);
    builder.CreateCall(llvm::InlineAsm::get(type, "", "~{memory}", true));
  }
  return passed_through(*call, assembly, builder);
}

// The same bytes, with a fourth element in each vector of three.
llvm::Constant* padded(llvm::Constant* constant) {
  if (!llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataVector>(constant)) return constant;
  llvm::SmallVector<llvm::Constant*> parts;
  while (llvm::Constant* part = constant->getAggregateElement(parts.size())) {
    parts.push_back(padded(part));
  }
  if (constant->getType()->isVectorTy()) {
    parts.resize(llvm::PowerOf2Ceil(parts.size()),
                 llvm::Constant::getNullValue(parts[0]->getType()));
    return llvm::ConstantVector::get(parts);
  }
  // An array becomes a struct too, since an element that is all zero keeps its type.
  const auto* record = llvm::dyn_cast<llvm::StructType>(constant->getType());
  return llvm::ConstantStruct::getAnon(constant->getContext(), parts,
                                       record != nullptr && record->isPacked());
}

bool has_vector_of_three(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? !llvm::isPowerOf2_32(vector->getNumElements())
                           : llvm::any_of(type->subtypes(), has_vector_of_three);
}

// PTX must define a variable before any initializer that has its address, so there can be no cycle.
class CycleSearch {
 public:
  void visit(const llvm::Constant& constant) {
    if (llvm::isa<llvm::Function, llvm::ConstantData>(constant) || done_.contains(&constant))
      return;
    if (!open_.insert(&constant).second) {
      refuse(constant,
             "on NVIDIA's GPUs, a variable's initializer cannot lead back to that variable");
    }
    for (const llvm::Value* part : constant.operand_values())
      visit(*llvm::cast<llvm::Constant>(part));
    done_.insert(&constant);
  }

 private:
  llvm::DenseSet<const llvm::Constant*> open_;
  llvm::DenseSet<const llvm::Constant*> done_;
};

}  // namespace

void check_kernel_names(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (!is_kernel(function) || llvm::isASCII(function.getName())) continue;
    throw SourceFault(protocol::Fault::Source,
                      "error: NVIDIA's driver takes only ASCII in a kernel's name, also from "
                      "source, so it cannot have '" +
                          function.getName().str() + "'");
  }
}

void legalize_instructions(llvm::Module& module) {
  replace_orders_with_fences(module);
  rewrite_instructions(module, lower_fence);
  rewrite_instructions(module, lower_empty_asm);
}

void legalize_variables(llvm::Module& module) {
  const llvm::GlobalVariable* constructors = module.getNamedGlobal("llvm.global_ctors");
  if (constructors != nullptr && !constructors->getInitializer()->isNullValue()) {
    refuse(*constructors, "a program-scope object's constructor cannot be run when packing");
  }
  CycleSearch search;
  for (const llvm::GlobalVariable& variable : module.globals()) search.visit(variable);
  // LLVM 22 writes no padding after a vector of three, so all that follows it would move.
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer() && has_vector_of_three(variable.getValueType())) {
      variable.replaceInitializer(padded(variable.getInitializer()));
    }
  }
}

}  // namespace clpack::ir::nvptx
