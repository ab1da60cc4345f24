#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

bool is_builtin_type(llvm::StringRef type) {
  static const llvm::Regex kBuiltin(
      R"(^((u?(char|short|int|long)|half|float|double))"
      R"((2|3|4|8|16| __attribute__\(\(ext_vector_type\([0-9]+\)\)\))?)"
      R"(|void|sampler_t|queue_t|image[123]d(_array|_buffer)?(_msaa)?(_depth)?_t)\*?$)");
  return kBuiltin.match(type);
}

// Drivers tell images and samplers by these strings, so those stay.
llvm::StringRef anonymous_type(const llvm::Function& kernel, const llvm::Argument& argument) {
  for (const char* kind : {"kernel_arg_type", "kernel_arg_base_type"}) {
    const llvm::StringRef type = argument_text(kernel, kind, argument.getArgNo());
    if (is_builtin_type(type)) return type;
  }
  if (argument.getType()->isIntegerTy()) return "int";  // an enum
  const bool is_pointer =
      argument_text(kernel, "kernel_arg_type", argument.getArgNo()).ends_with("*");
  return is_pointer ? "void*" : "struct _s";
}

}  // namespace

llvm::StringRef argument_text(const llvm::Function& kernel, const char* kind, unsigned position) {
  const llvm::MDNode* list = kernel.getMetadata(kind);
  if (list == nullptr || position >= list->getNumOperands()) return {};
  return llvm::cast<llvm::MDString>(list->getOperand(position))->getString();
}

bool is_block(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return name.contains("_block_invoke") &&
         (name.starts_with("__") || !function.hasMetadata("kernel_arg_addr_space"));
}

bool is_kernel(const llvm::Function& function) {
  return !function.isDeclaration() && function.hasMetadata("kernel_arg_addr_space") &&
         !is_block(function) && !function.getName().starts_with("_GLOBAL__");
}

void inline_kernel_bodies(llvm::Module& module) {
  for (llvm::Function& body : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = body.getName();
    if (!name.consume_front("__clang_ocl_kern_imp_") || body.isDeclaration()) continue;
    // The kernel has its own copy of a struct argument, and needs no second.
    for (llvm::User* user : body.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->getFunction()->getName() != name || !body.hasOneUse()) continue;
      for (unsigned i = 0; i < call->arg_size(); ++i) {
        call->removeParamAttr(i, llvm::Attribute::ByVal);
        body.removeParamAttr(i, llvm::Attribute::ByVal);
      }
    }
    inline_calls_of(body);
    if (body.use_empty()) body.eraseFromParent();
  }
}

void hide_arguments(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::Function& function : module) {
    if (!function.hasMetadata("kernel_arg_type")) continue;
    llvm::SmallVector<llvm::Metadata*> names;
    llvm::SmallVector<llvm::Metadata*> types;
    for (const llvm::Argument& argument : function.args()) {
      names.push_back(llvm::MDString::get(context, "a" + llvm::utostr(argument.getArgNo())));
      types.push_back(llvm::MDString::get(context, anonymous_type(function, argument)));
    }
    function.setMetadata("kernel_arg_name", llvm::MDNode::get(context, names));
    function.setMetadata("kernel_arg_type", llvm::MDNode::get(context, types));
    function.setMetadata("kernel_arg_base_type", llvm::MDNode::get(context, types));
  }
}

}  // namespace clpack::ir
