// clang, run inside this process. Each function throws SourceFault.
#pragma once

#include <memory>

#include "packer/compiler/llvm/fault.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clpack::ir {

// Fills the answer's output and, also after a fault, its macros and names.
void preprocess(const protocol::RequestT& request, protocol::AnswerT& answer);

void check_syntax(const protocol::RequestT& request);

// Not optimized, and with the line of each instruction. Fills the answer's constant_uses.
std::unique_ptr<llvm::Module> compile_source(const protocol::RequestT& request,
                                             llvm::LLVMContext& context, protocol::AnswerT& answer);

}  // namespace clpack::ir
