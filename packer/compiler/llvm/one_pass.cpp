#include "packer/compiler/llvm/one_pass.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {

bool print_after_pass(std::string_view name) {
#define CLPACK_PASS(pass) {#pass, [](llvm::Module& module) { pass(module); }}
  const llvm::StringMap<void (*)(llvm::Module&)> passes = {
      CLPACK_PASS(drop_assumptions),       CLPACK_PASS(hide_names),
      CLPACK_PASS(lower_clang_builtins),   CLPACK_PASS(simplify),
      CLPACK_PASS(copy_written_arguments), CLPACK_PASS(lower_synchronization),
      CLPACK_PASS(widen_narrow_atomics),   CLPACK_PASS(lower_builtins),
      CLPACK_PASS(lower_intrinsics),       CLPACK_PASS(legalize_integers),
      CLPACK_PASS(legalize_memory),        CLPACK_PASS(legalize_control_flow),
      CLPACK_PASS(define_undefined_values)};
#undef CLPACK_PASS
  const auto pass = passes.lookup(name);
  if (pass == nullptr) {
    llvm::errs() << "clpack-llvm: no pass is called " << name << '\n';
    return false;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile("-", problem, context);
  if (!module) {
    problem.print("clpack-llvm", llvm::errs());
    return false;
  }
  try {
    pass(*module);
  } catch (const SourceFault& fault) {
    llvm::errs() << fault.what() << '\n';
    return false;
  }
  llvm::outs() << *module;
  return !llvm::verifyModule(*module, &llvm::errs());
}

}  // namespace clpack::ir
