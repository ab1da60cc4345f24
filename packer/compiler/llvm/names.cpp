#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>

#include "packer/compiler/llvm/exports.hpp"
#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// __attribute__((annotate)) records its text and the file's name, and ((used)) pins dead code.
void drop_annotations(llvm::Module& module) {
  for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (llvm::GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    const llvm::Intrinsic::ID id = function.getIntrinsicID();
    if (id != llvm::Intrinsic::var_annotation && id != llvm::Intrinsic::ptr_annotation &&
        id != llvm::Intrinsic::annotation) {
      continue;
    }
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      if (!call->use_empty()) call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
  }
}

bool is_entry_point(const llvm::GlobalValue& value) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  return is_library_entry_point(value) ||
         (function != nullptr && function->hasMetadata("kernel_arg_addr_space"));
}

void internalize(llvm::Module& module) {
  for (llvm::GlobalValue& value : module.global_values()) {
    if (value.isDeclaration() || value.hasAppendingLinkage() || is_entry_point(value)) continue;
    value.setVisibility(llvm::GlobalValue::DefaultVisibility);
    if (!value.hasLocalLinkage()) value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
  }
  module.getComdatSymbolTable().clear();
  run_passes(module, "globaldce");
}

std::string anonymous_name(const llvm::GlobalValue& value, const std::string& number) {
  const llvm::StringRef name = value.getName();
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    if (!is_block(*function)) return "__clpack_f" + number;
    // Drivers know blocks by these endings.
    return "__clpack_f" + number + "_block_invoke" + (name.ends_with("_kernel") ? "_kernel" : "");
  }
  // PoCL knows a kernel's local arrays by the kernel's name before the dot.
  const llvm::Function* owner = value.getParent()->getFunction(name.split('.').first);
  if (owner != nullptr && is_kernel(*owner)) return owner->getName().str() + "._" + number;
  return "__clpack_v" + number;
}

void rename_globals(llvm::Module& module) {
  unsigned count = 0;
  for (llvm::GlobalValue& value : module.global_values()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    if (value.isDeclaration() || value.hasAppendingLinkage() || is_library_entry_point(value) ||
        (function != nullptr && is_kernel(*function)))
      continue;
    value.setName(anonymous_name(value, llvm::utostr(count++)));
  }
}

void rename_types(llvm::Module& module) {
  unsigned count = 0;
  for (llvm::StructType* type : module.getIdentifiedStructTypes()) {
    if (type->getName().starts_with("opencl.") || type->getName() == "struct.ndrange_t") continue;
    type->setName("struct._s" + llvm::utostr(count++));
  }
}

void drop_local_names(llvm::Function& function) {
  for (llvm::Argument& argument : function.args()) argument.setName("");
  for (llvm::BasicBlock& block : function) block.setName("");
  for (llvm::Instruction& instruction : llvm::instructions(function)) instruction.setName("");
}

}  // namespace

void hide_names(llvm::Module& module) {
  module.setModuleIdentifier("");
  module.setSourceFileName("");
  drop_annotations(module);
  internalize(module);
  rename_globals(module);
  rename_types(module);
  for (llvm::Function& function : module) drop_local_names(function);
}

}  // namespace clpack::ir
