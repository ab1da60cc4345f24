// What the passes share: reading calls of built-in functions, replacing instructions, and refusing.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "packer/compiler/llvm/fault.hpp"

namespace llvm {
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace clpack::ir {

constexpr unsigned kLocalSpace = 3;
constexpr unsigned kGenericSpace = 4;

// "_Z3expf" is exp, with "f" for its parameters. Both are empty for a name that is not mangled.
struct Mangled {
  explicit Mangled(llvm::StringRef symbol);

  llvm::StringRef name;
  llvm::StringRef parameters;
};

// The name of the OpenCL C function that the instruction calls. Empty if it calls none.
Mangled builtin_called_by(const llvm::Instruction& instruction);

// A parameter's type in the callee's mangled name, as C++ spells it: "unsigned char vector[4]".
std::string parameter_text(const llvm::CallInst& call, unsigned position);
bool is_unsigned_parameter(const llvm::CallInst& call, unsigned position);

// Calls a function of OpenCL C, or one that names an instruction of SPIR-V.
enum class Sign : uint8_t { Signed, Unsigned };
llvm::Value* call_builtin(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments, Sign sign = Sign::Signed,
                          llvm::Type* pointee = nullptr);

// Gives `call` the arguments of each lane in turn, with halves widened to floats, and joins what it
// returns. The result has the first argument's type.
using ScalarCall = llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)>;
llvm::Value* call_by_lane(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> arguments,
                          ScalarCall call);

// A struct of that type, which has two members.
llvm::Value* make_pair(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* first,
                       llvm::Value* second);

// A private variable of the function that the builder is in.
llvm::AllocaInst* add_variable(llvm::IRBuilder<>& builder, llvm::Type* type);

// Gives `rewrite` each instruction that the module has now, and a builder that inserts before it.
// A value that it returns replaces the instruction; for one without a result, the instruction
// itself means "remove".
using Rewrite = llvm::function_ref<llvm::Value*(llvm::Instruction&, llvm::IRBuilder<>&)>;
void rewrite_instructions(llvm::Module& module, Rewrite rewrite);

// Whether the instruction's result or one of its operands has a type that passes the test.
using TypeTest = bool (*)(const llvm::Type*);
bool involves(const llvm::Instruction& instruction, TypeTest test);

// A phi of the same values, each cast to `type`. The builder moves past the block's phis.
llvm::Value* convert_phi(llvm::PHINode& phi, llvm::Type* type, llvm::Instruction::CastOps cast,
                         llvm::IRBuilder<>& builder);

// LLVM's own passes, as `opt -passes=` names them.
using MorePasses = void (*)(llvm::PassBuilder&);  // adds to a default pipeline
void run_passes(llvm::Module& module, llvm::StringRef pipeline,
                llvm::TargetMachine* machine = nullptr, MorePasses more = nullptr);
void run_passes(llvm::Function& function, llvm::StringRef pipeline);

void inline_calls_of(llvm::Function& function);

// Throws a SourceFault at the line of an instruction or function, or of a use of any other value.
[[noreturn]] void refuse(const llvm::Value& where, const llvm::Twine& problem);
[[noreturn]] void refuse_undefined(const llvm::Value& where, llvm::StringRef symbol);

// An empty asm statement leaves each output as the input that is tied to it. This gives the
// outputs, or the call itself if it has none.
llvm::Value* passed_through(llvm::CallInst& call, const llvm::InlineAsm& assembly,
                            llvm::IRBuilder<>& builder);

}  // namespace clpack::ir
