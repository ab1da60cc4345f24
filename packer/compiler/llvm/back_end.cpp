#include "packer/compiler/llvm/back_end.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "packer/compiler/llvm/amdgpu.hpp"
#include "packer/compiler/llvm/nvptx/nvptx.hpp"

namespace clpack::ir {
namespace {

constexpr const char* kProcessorAttribute = "target-cpu";
constexpr const char* kFeaturesAttribute = "target-features";

// Without a handler, LLVM prints its warnings and exits on an error.
class BackEndErrors final : public llvm::DiagnosticHandler {
 public:
  explicit BackEndErrors(std::shared_ptr<std::string> errors) : errors_(std::move(errors)) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error) return true;
    llvm::raw_string_ostream out(*errors_);
    llvm::DiagnosticPrinterRawOStream printer(out);
    out << "error: ";
    diagnostic.print(printer);
    out << '\n';
    return true;
  }

 private:
  std::shared_ptr<std::string> errors_;
};

llvm::StringRef attribute_from_clang(const llvm::Module& module, llvm::StringRef name) {
  for (const llvm::Function& function : module) {
    if (function.hasFnAttribute(name)) return function.getFnAttribute(name).getValueAsString();
  }
  return {};
}

[[noreturn]] void refuse_library(llvm::StringRef name, const std::string& problem) {
  throw SourceFault(protocol::Fault::Unavailable,
                    "the library " + name.str() + " cannot be read as LLVM bitcode: " + problem);
}

}  // namespace

BackEnd::BackEnd(llvm::Module& module) : module_(module) {
  module.getContext().setDiagnosticHandler(std::make_unique<BackEndErrors>(errors_));
  const llvm::Target* target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), *errors_);
  throw_if_llvm_complained();
  machine_.reset(target->createTargetMachine(
      module.getTargetTriple(), attribute_from_clang(module, kProcessorAttribute),
      attribute_from_clang(module, kFeaturesAttribute), {}, llvm::Reloc::PIC_, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));
}

void BackEnd::link(llvm::MemoryBufferRef library, llvm::ArrayRef<std::string> kept, Adapt adapt) {
  auto opened = llvm::getLazyBitcodeModule(library, module_.getContext());
  if (!opened) refuse_library(library.getBufferIdentifier(), llvm::toString(opened.takeError()));
  llvm::Module& source = **opened;
  source.setTargetTriple(module_.getTargetTriple());
  source.setDataLayout(module_.getDataLayout());
  if (adapt != nullptr) adapt(module_, source);
  for (const std::string& name : kept) {
    if (const llvm::Function* function = source.getFunction(name)) {
      llvm::FunctionCallee declared =
          module_.getOrInsertFunction(name, function->getFunctionType());
      llvm::appendToCompilerUsed(module_, {llvm::cast<llvm::GlobalValue>(declared.getCallee())});
    }
  }
  const auto internalize = [](llvm::Module& module, const llvm::StringSet<>& added) {
    llvm::internalizeModule(
        module, [&](const llvm::GlobalValue& value) { return !added.contains(value.getName()); });
  };
  llvm::Linker::linkModules(module_, std::move(*opened), llvm::Linker::LinkOnlyNeeded, internalize);
  throw_if_llvm_complained();
}

void BackEnd::link_file(const std::string& path, llvm::ArrayRef<std::string> kept, Adapt adapt) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) refuse_library(path, file.getError().message());
  link(**file, kept, adapt);
}

void BackEnd::optimize(MorePasses more) {
  // A library is built for no processor in particular. What it asks for on top of ours stays.
  for (llvm::Function& function : module_) {
    if (function.isDeclaration()) continue;
    std::string features = machine_->getTargetFeatureString().str();
    const llvm::StringRef own = function.getFnAttribute(kFeaturesAttribute).getValueAsString();
    if (!own.empty() && own != features) features += (features.empty() ? "" : ",") + own.str();
    function.addFnAttr(kProcessorAttribute, machine_->getTargetCPU());
    function.addFnAttr(kFeaturesAttribute, features);
  }
  run_passes(module_, "default<O3>", machine_.get(), more);
  throw_if_llvm_complained();
}

void BackEnd::check_resolved(llvm::ArrayRef<llvm::StringRef> supplied) const {
  for (const llvm::GlobalValue& value : module_.global_values()) {
    const llvm::StringRef name = value.getName();
    if (!value.isDeclaration() || value.use_empty() || name.starts_with("llvm.") ||
        llvm::is_contained(supplied, name)) {
      continue;
    }
    refuse_undefined(**value.user_begin(), name);
  }
}

std::vector<uint8_t> BackEnd::emit(llvm::CodeGenFileType type) {
  llvm::StripDebugInfo(module_);
  if (llvm::verifyModule(module_, &llvm::errs()))
    llvm::reportFatalInternalError("a pass is faulty");
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, out, nullptr, type)) {
    llvm::reportFatalUsageError("this LLVM cannot emit code for " +
                                llvm::Twine(module_.getTargetTriple().str()));
  }
  passes.run(module_);
  throw_if_llvm_complained();
  return {code.begin(), code.end()};
}

void BackEnd::throw_if_llvm_complained() const {
  if (!errors_->empty()) throw SourceFault(protocol::Fault::Unavailable, *errors_);
}

std::vector<uint8_t> generate_code(llvm::Module& module, const protocol::RequestT& request) {
  if (module.getTargetTriple().isNVPTX()) return nvptx::generate_ptx(module, request);
  return amdgpu::generate_object(module, request);
}

}  // namespace clpack::ir
