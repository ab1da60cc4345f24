// A request with further objects. Each is compiled alone, as by clCompileProgram.
#pragma once

#include "packer/compiler/llvm/frontend.hpp"

namespace clpack::ir {

// As preprocess: all the objects' texts in a row, and all their macros.
void preprocess_objects(const protocol::RequestT& request, protocol::AnswerT& answer);

// As compile_source: one module, linked from all the objects.
std::unique_ptr<llvm::Module> compile_and_link(const protocol::RequestT& request,
                                               llvm::LLVMContext& context,
                                               protocol::AnswerT& answer);

}  // namespace clpack::ir
