#include "packer/compiler/llvm/objects.hpp"

#include <llvm/Linker/Linker.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// Each object that includes an `inline` function has a definition of it, and keeps its own.
void keep_own_definitions(llvm::Module& object, const llvm::Module& linked) {
  for (llvm::GlobalValue& value : object.global_values()) {
    const llvm::GlobalValue* other = linked.getNamedValue(value.getName());
    if (other == nullptr || other->isDeclaration() || !other->hasExternalLinkage() ||
        value.isDeclaration() || !value.hasExternalLinkage()) {
      continue;
    }
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    if (function != nullptr && is_kernel(*function)) {
      refuse(value, "two objects define the kernel '" + value.getName() + "'");
    }
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

// The linker lists every object's version of OpenCL C, and a module can have only one.
void keep_newest_language(llvm::Module& module) {
  llvm::NamedMDNode* versions = module.getNamedMetadata("opencl.ocl.version");
  if (versions == nullptr) return;
  const auto number = [](const llvm::MDNode* version) {
    const auto part = [&](unsigned i) {
      return llvm::mdconst::extract<llvm::ConstantInt>(version->getOperand(i))->getZExtValue();
    };
    return std::pair(part(0), part(1));
  };
  llvm::MDNode* newest = versions->getOperand(0);
  for (llvm::MDNode* version : versions->operands()) {
    if (number(version) > number(newest)) newest = version;
  }
  versions->clearOperands();
  versions->addOperand(newest);
}

// A value's spelling must suit every object.
void add_constant_uses(std::vector<protocol::ConstantUse>& all,
                       const std::vector<protocol::ConstantUse>& more) {
  all.resize(std::max(all.size(), more.size()));
  for (size_t i = 0; i < more.size(); ++i) {
    all[i] = {all[i].refused_types() | more[i].refused_types(),
              std::max(all[i].least_precedence(), more[i].least_precedence())};
  }
}

}  // namespace

void preprocess_objects(const protocol::RequestT& request, protocol::AnswerT& answer) {
  preprocess(request, answer);
  for (const auto& object : request.objects) {
    std::vector<uint8_t> earlier = std::move(answer.output);
    llvm::append_range(earlier, llvm::StringRef("\n#pragma clpack object\n"));
    preprocess(*object, answer);  // which adds to the answer's lists
    answer.output.insert(answer.output.begin(), earlier.begin(), earlier.end());
  }
}

std::unique_ptr<llvm::Module> compile_and_link(const protocol::RequestT& request,
                                               llvm::LLVMContext& context,
                                               protocol::AnswerT& answer) {
  std::unique_ptr<llvm::Module> linked = compile_source(request, context, answer);
  for (const auto& object : request.objects) {
    protocol::AnswerT own;
    std::unique_ptr<llvm::Module> module = compile_source(*object, context, own);
    add_constant_uses(answer.constant_uses, own.constant_uses);
    keep_own_definitions(*module, *linked);
    if (llvm::Linker::linkModules(*linked, std::move(module))) {
      throw SourceFault(protocol::Fault::Source, "error: the objects do not link");
    }
    keep_newest_language(*linked);
  }
  return linked;
}

}  // namespace clpack::ir
