#include "packer/compiler/llvm/rewriting.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetFolder.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace clpack::ir {
namespace {

std::string mangled_type(const llvm::Type* type, Sign sign, const llvm::Type* pointee) {
  if (type->isPointerTy()) {
    const unsigned space = type->getPointerAddressSpace();
    return (space != 0 ? "PU3AS" + llvm::utostr(space) : "P") +
           mangled_type(pointee, sign, nullptr);
  }
  std::string text;
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    text += "Dv" + llvm::utostr(vector->getNumElements()) + '_';
  }
  const unsigned size = llvm::Log2_32(type->getScalarSizeInBits() / 8);
  if (type->isFPOrFPVectorTy()) return text + std::array{"", "Dh", "f", "d"}.at(size);
  return text + llvm::StringRef(sign == Sign::Signed ? "csil" : "htjm")[size];
}

std::string place_of(const llvm::Value& value) {
  const auto place = [](const auto& scope) {
    return scope.getFilename().str() + ':' + llvm::utostr(scope.getLine()) + ": ";
  };
  if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value)) {
    const llvm::DILocation* at = instruction->getDebugLoc().get();
    return at != nullptr && at->getLine() != 0 ? place(*at) : place_of(*instruction->getFunction());
  }
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    const llvm::DISubprogram* at = function->getSubprogram();
    if (at != nullptr && at->getLine() != 0) return place(*at);
  }
  return value.hasUseList() && !value.user_empty() ? place_of(**value.user_begin()) : "";
}

template <class Unit>
void run_passes_on(Unit& unit, llvm::StringRef pipeline, llvm::TargetMachine* machine,
                   MorePasses more) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager calls;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine);
  if (more != nullptr) more(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  llvm::PassManager<Unit> passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  if constexpr (std::is_same_v<Unit, llvm::Module>) {
    passes.run(unit, modules);
  } else {
    passes.run(unit, functions);
  }
}

}  // namespace

Mangled::Mangled(llvm::StringRef symbol) {
  size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return;
  name = symbol.take_front(length);
  parameters = symbol.substr(length);
}

Mangled builtin_called_by(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return Mangled(callee != nullptr && callee->isDeclaration() ? callee->getName() : "");
}

std::string parameter_text(const llvm::CallInst& call, unsigned position) {
  const std::string signature = llvm::demangle(call.getCalledFunction()->getName());
  llvm::StringRef rest = llvm::StringRef(signature).split('(').second;
  for (unsigned i = 0; i < position; ++i) rest = rest.split(", ").second;
  return rest.split(", ").first.str();
}

bool is_unsigned_parameter(const llvm::CallInst& call, unsigned position) {
  return parameter_text(call, position).starts_with("unsigned");
}

llvm::Value* call_builtin(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments, Sign sign, llvm::Type* pointee) {
  std::string symbol = "_Z" + llvm::utostr(name.size()) + name.str();
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) {
    symbol += mangled_type(argument->getType(), sign, pointee);
    types.push_back(argument->getType());
  }
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::FunctionCallee callee =
      module.getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false));
  const llvm::CallingConv::ID convention = module.getTargetTriple().isSPIROrSPIRV()
                                               ? llvm::CallingConv::SPIR_FUNC
                                               : llvm::CallingConv::C;
  llvm::cast<llvm::Function>(callee.getCallee())->setCallingConv(convention);
  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  call->setCallingConv(convention);
  return call;
}

llvm::Value* call_by_lane(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> arguments,
                          ScalarCall call) {
  llvm::Type* type = arguments[0]->getType();
  const auto result_in = [&](unsigned lane) {
    llvm::SmallVector<llvm::Value*> scalars(arguments);
    for (llvm::Value*& scalar : scalars) {
      if (scalar->getType()->isVectorTy()) scalar = builder.CreateExtractElement(scalar, lane);
      if (scalar->getType()->isHalfTy()) scalar = builder.CreateFPExt(scalar, builder.getFloatTy());
    }
    return builder.CreateFPTrunc(call(scalars), type->getScalarType());
  };
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector == nullptr) return result_in(0);
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    result = builder.CreateInsertElement(result, result_in(lane), lane);
  }
  return result;
}

llvm::Value* make_pair(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* first,
                       llvm::Value* second) {
  llvm::Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(type), first, 0);
  return builder.CreateInsertValue(pair, second, 1);
}

llvm::AllocaInst* add_variable(llvm::IRBuilder<>& builder, llvm::Type* type) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void rewrite_instructions(llvm::Module& module, Rewrite rewrite) {
  std::vector<llvm::WeakVH> all;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      all.emplace_back(&instruction);
    }
  }
  for (llvm::Value* value : all) {
    auto* instruction = llvm::cast_or_null<llvm::Instruction>(value);
    if (instruction == nullptr) continue;
    llvm::IRBuilder<> builder(instruction);
    llvm::Value* replacement = rewrite(*instruction, builder);
    if (replacement == nullptr) continue;
    if (!instruction->use_empty()) instruction->replaceAllUsesWith(replacement);
    instruction->eraseFromParent();
  }
}

bool involves(const llvm::Instruction& instruction, TypeTest test) {
  return test(instruction.getType()) ||
         llvm::any_of(instruction.operands(),
                      [&](const llvm::Use& use) { return test(use->getType()); });
}

llvm::Value* convert_phi(llvm::PHINode& phi, llvm::Type* type, llvm::Instruction::CastOps cast,
                         llvm::IRBuilder<>& builder) {
  llvm::PHINode* converted = builder.CreatePHI(type, phi.getNumIncomingValues());
  for (llvm::BasicBlock* from : phi.blocks()) {
    llvm::IRBuilder<llvm::TargetFolder> there(phi.getContext(),
                                              llvm::TargetFolder(phi.getDataLayout()));
    there.SetInsertPoint(from->getTerminator());
    const int earlier = converted->getBasicBlockIndex(from);
    converted->addIncoming(earlier >= 0
                               ? converted->getIncomingValue(earlier)
                               : there.CreateCast(cast, phi.getIncomingValueForBlock(from), type),
                           from);
  }
  builder.SetInsertPoint(phi.getParent()->getFirstNonPHIIt());
  return converted;
}

void run_passes(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine,
                MorePasses more) {
  run_passes_on(module, pipeline, machine, more);
}

void run_passes(llvm::Function& function, llvm::StringRef pipeline) {
  run_passes_on(function, pipeline, nullptr, nullptr);
}

void inline_calls_of(llvm::Function& function) {
  for (llvm::User* user : llvm::SmallVector<llvm::User*>(function.users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getCalledFunction() != &function) continue;
    llvm::InlineFunctionInfo unused;
    if (call->getFunction() == &function ||
        !llvm::InlineFunction(*call, unused, false, nullptr, false).isSuccess()) {
      refuse(*call, "OpenCL C has no recursion");
    }
  }
}

void refuse(const llvm::Value& where, const llvm::Twine& problem) {
  throw SourceFault(protocol::Fault::Unavailable, place_of(where) + "error: " + problem.str());
}

void refuse_undefined(const llvm::Value& where, llvm::StringRef symbol) {
  refuse(where, llvm::demangle(symbol) +
                    " is used, but neither defined by the program nor built in for this target");
}

}  // namespace clpack::ir
