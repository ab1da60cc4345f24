#include "packer/compiler/llvm/amdgpu.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/Regex.h>

#include "packer/compiler/llvm/back_end.hpp"
#include "packer/compiler/llvm/fault.hpp"

namespace clpack::ir::amdgpu {
namespace {

// A symbol without the address spaces that `spaces` matches, and without the numbers of its back
// references, which count those. LLVM's demangler misreads symbols that have _Atomic.
std::string symbol_without(llvm::StringRef symbol, const llvm::Regex& spaces) {
  static const llvm::Regex kBackReference("S[0-9]+_");
  std::string text = symbol.str();
  while (spaces.match(text)) text = spaces.sub("", text);
  while (kBackReference.match(text)) text = kBackReference.sub("S_", text);
  return text;
}

const llvm::Function* generic_overload(const llvm::Function& wanted, const llvm::Module& library) {
  static const llvm::Regex kGlobalLocalOrPrivate("U3AS[135]");
  static const llvm::Regex kGeneric("U3AS0");
  const llvm::StringRef name = Mangled(wanted.getName()).name;
  const std::string generic = symbol_without(wanted.getName(), kGlobalLocalOrPrivate);
  for (const llvm::Function& function : library) {
    if (!function.isDeclaration() && Mangled(function.getName()).name == name &&
        symbol_without(function.getName(), kGeneric) == generic) {
      return &function;
    }
  }
  return nullptr;
}

// The libraries come from other releases of clang, which name the generic address space in a
// symbol. And their atomic functions take only generic pointers, which OpenCL C 3.0 does not use.
void call_generic_overloads(llvm::Module& module, const llvm::Module& library) {
  for (llvm::Function& wanted : llvm::make_early_inc_range(module)) {
    if (!wanted.isDeclaration() || !Mangled(wanted.getName()).parameters.contains('P') ||
        library.getFunction(wanted.getName()) != nullptr) {
      continue;
    }
    const llvm::Function* found = generic_overload(wanted, library);
    if (found == nullptr) continue;
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &wanted));
    llvm::SmallVector<llvm::Value*> arguments;
    for (auto [given, taken] : llvm::zip_equal(wanted.args(), found->getFunctionType()->params())) {
      arguments.push_back(builder.CreateAddrSpaceCast(&given, taken));
    }
    llvm::Value* result = builder.CreateCall(
        module.getOrInsertFunction(found->getName(), found->getFunctionType()), arguments);
    builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
    wanted.setLinkage(llvm::GlobalValue::InternalLinkage);
    wanted.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

// The libraries would give such a GPU instructions that it does not have.
void refuse_images(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && Mangled(function.getName()).parameters.contains("ocl_image")) {
      throw SourceFault(protocol::Fault::NoImages, "the GPU has no image instructions");
    }
  }
}

// LLVM's back end would abort.
llvm::Value* refuse_memory_operands(llvm::Instruction& instruction,
                                    llvm::IRBuilder<>& /*builder*/) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !call->isInlineAsm()) return nullptr;
  for (const auto& operand :
       llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->ParseConstraints()) {
    if (operand.isIndirect) refuse(*call, "inline assembly for AMD's GPUs takes no memory operand");
  }
  return nullptr;
}

}  // namespace

std::vector<uint8_t> generate_object(llvm::Module& module, const protocol::RequestT& request) {
  BackEnd back_end(module);
  if (!back_end.machine().getMCSubtargetInfo()->checkFeatures("+image-insts"))
    refuse_images(module);
  rewrite_instructions(module, refuse_memory_operands);
  for (const std::string& path : request.libraries) {
    back_end.link_file(path, request.kept_symbols, call_generic_overloads);
  }
  back_end.optimize();
  back_end.check_resolved();
  return back_end.emit(llvm::CodeGenFileType::ObjectFile);
}

}  // namespace clpack::ir::amdgpu
