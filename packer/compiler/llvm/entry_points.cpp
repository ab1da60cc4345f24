// A library's entry points: the only functions of its module that keep a name.
#include "packer/compiler/llvm/exports.hpp"
#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

constexpr const char* kEntryPointMark = "clpack-library-entry-point";

// It takes a struct by its address, where the function itself takes a copy.
void add_entry_point(llvm::Function& function, const std::string& name) {
  llvm::Function* entry_point = llvm::Function::Create(
      function.getFunctionType(), llvm::Function::ExternalLinkage, name, function.getParent());
  entry_point->setCallingConv(function.getCallingConv());
  entry_point->addFnAttr(kEntryPointMark);
  entry_point->addFnAttr(llvm::Attribute::AlwaysInline);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", entry_point));
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(entry_point->args()));
  llvm::CallInst* call = builder.CreateCall(&function, arguments);
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  if (call->getType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(call);
  }
}

}  // namespace

bool is_library_entry_point(const llvm::GlobalValue& value) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  return function != nullptr && function->hasFnAttribute(kEntryPointMark);
}

void add_entry_points(llvm::Module& module, const Exports& exports) {
  if (exports.fault) throw SourceFault(*exports.fault);
  if (exports.functions.empty()) {
    throw SourceFault(protocol::Fault::Source,
                      "error: the library exports nothing: each of its functions is static, a "
                      "kernel, or defined by its header");
  }
  for (const ExportedFunction& exported : exports.functions) {
    llvm::Function* function = module.getFunction(exported.symbol);
    if (function == nullptr || function->isDeclaration() ||
        function->arg_size() != exported.argument_count) {
      throw SourceFault(protocol::Fault::Source,
                        "error: '" + exported.symbol + "' cannot be exported: make it static");
    }
    add_entry_point(*function, exported.entry_point);
  }
}

}  // namespace clpack::ir
