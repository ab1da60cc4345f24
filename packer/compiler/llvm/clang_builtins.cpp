// Some of clang's __builtin_ functions become calls of the C library, or intrinsics that a back end
// would turn into such calls. No device has that library, but OpenCL C has the same functions.
#include <llvm/ADT/StringSwitch.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// OpenCL C's function for the C function of this name, which has no "f" suffix. Empty if none.
llvm::StringRef opencl_name_of_c_function(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "fdim", "hypot", "ilogb",
              "lgamma", "log1p", "logb", "nextafter", "remainder", "remquo", "tgamma"},
             name)
      .Case("scalbn", "ldexp")
      .Default("");
}

llvm::Value* lower_c_call(llvm::CallInst& call, llvm::IRBuilder<>& builder) {
  if (call.arg_empty()) return nullptr;
  const llvm::Type* type = call.getArgOperand(0)->getType();
  llvm::StringRef name = call.getCalledFunction()->getName();
  if (!type->isDoubleTy() && !(type->isFloatTy() && name.consume_back("f"))) return nullptr;
  name = opencl_name_of_c_function(name);
  if (name.empty()) return nullptr;
  return call_builtin(builder, name, call.getType(), llvm::SmallVector<llvm::Value*>(call.args()),
                      Sign::Signed, builder.getInt32Ty());
}

llvm::Value* lower_library_intrinsic(llvm::CallInst& call, llvm::IRBuilder<>& builder) {
  llvm::Type* type = call.getType();
  llvm::Value* x = call.arg_empty() ? nullptr : call.getArgOperand(0);
  const auto of_x = [&](llvm::StringRef name) {
    return call_builtin(builder, name, x->getType(), {x});
  };
  // A long long has 128 bits in OpenCL C, and no GPU converts a float to that.
  const auto as_integer = [&](llvm::Value* whole) {
    return builder.CreateSExtOrTrunc(builder.CreateFPToSI(whole, builder.getInt64Ty()), type);
  };
  // OpenCL C's functions give their second result through a pointer.
  const auto with_second_result = [&](llvm::StringRef name) {
    llvm::Type* second = type->getStructElementType(1);
    llvm::AllocaInst* variable = add_variable(builder, second);
    llvm::Value* first =
        call_builtin(builder, name, x->getType(), {x, variable}, Sign::Signed, second);
    return make_pair(builder, type, first, builder.CreateLoad(second, variable));
  };
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::frexp:
      return with_second_result("frexp");
    case llvm::Intrinsic::modf:
      return with_second_result("modf");
    case llvm::Intrinsic::sincos:
      return with_second_result("sincos");
    case llvm::Intrinsic::sincospi: {
      llvm::Value* sine = of_x("sinpi");
      return make_pair(builder, type, sine, of_x("cospi"));
    }
    case llvm::Intrinsic::lround:
    case llvm::Intrinsic::llround:
      return as_integer(of_x("round"));
    case llvm::Intrinsic::lrint:
    case llvm::Intrinsic::llrint:
      return as_integer(of_x("rint"));
    case llvm::Intrinsic::returnaddress:  // LLVM gives null for these wherever it cannot tell.
    case llvm::Intrinsic::frameaddress:
      return llvm::Constant::getNullValue(type);
    case llvm::Intrinsic::get_rounding:  // OpenCL always rounds to nearest, which is mode 1.
      return llvm::ConstantInt::get(type, 1);
    case llvm::Intrinsic::clear_cache:
      return &call;
    default:
      return nullptr;
  }
}

llvm::Value* lower_clang_builtin(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration()) return nullptr;
  return (callee->isIntrinsic() ? lower_library_intrinsic : lower_c_call)(*call, builder);
}

llvm::Value* lower_transcendental(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const llvm::StringRef name = call != nullptr ? transcendental_name(call->getIntrinsicID()) : "";
  if (name.empty()) return nullptr;
  return call_by_lane(builder, llvm::SmallVector<llvm::Value*>(call->args()),
                      [&](llvm::ArrayRef<llvm::Value*> scalars) {
                        return call_builtin(builder, name, scalars[0]->getType(), scalars);
                      });
}

}  // namespace

llvm::StringRef transcendental_name(llvm::Intrinsic::ID id) {
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(id).drop_front(sizeof "llvm");
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "ldexp",
              "log", "log10", "log2", "pow", "sin", "sinh", "tan", "tanh"},
             name)
      .Case("powi", "pown")
      .Default("");
}

void lower_clang_builtins(llvm::Module& module) {
  rewrite_instructions(module, lower_clang_builtin);
}

void lower_transcendentals(llvm::Module& module) {
  rewrite_instructions(module, lower_transcendental);
}

}  // namespace clpack::ir
