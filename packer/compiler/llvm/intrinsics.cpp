// What clang's __builtin_ functions become. Drivers link OpenCL C's functions, and no others.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// OpenCL C's function of the same arguments and meaning; empty if it has none.
llvm::StringRef same_builtin(llvm::Intrinsic::ID id) {
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(id).drop_front(sizeof "llvm");
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"ceil", "copysign", "fabs", "floor", "fma", "rint", "round", "sqrt", "trunc"}, name)
      .Cases({"nearbyint", "roundeven"}, "rint")
      .Cases({"minnum", "minimumnum"}, "fmin")
      .Cases({"maxnum", "maximumnum"}, "fmax")
      .Default(transcendental_name(id));
}

llvm::Type* bits_type(llvm::Type* real) {
  return real->getWithNewType(
      llvm::Type::getIntNTy(real->getContext(), real->getScalarSizeInBits()));
}

// It tests the bits, because fast-math flags let a driver assume that no float is NaN.
llvm::Value* is_in_class(llvm::Value* x, llvm::FPClassTest classes, llvm::IRBuilder<>& builder) {
  const llvm::fltSemantics& format = x->getType()->getScalarType()->getFltSemantics();
  llvm::Type* type = bits_type(x->getType());
  const llvm::APInt one(type->getScalarSizeInBits(), 1);
  const llvm::APInt normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(format).bitcastToAPInt();
  const llvm::APInt sign = llvm::APInt::getSignMask(one.getBitWidth());
  const std::array starts = {one - 1, one, normal, infinity, infinity + 1, quiet, sign};
  const std::array positive = {llvm::fcPosZero, llvm::fcPosSubnormal, llvm::fcPosNormal,
                               llvm::fcPosInf,  llvm::fcSNan,         llvm::fcQNan};
  llvm::Value* bits = builder.CreateBitCast(x, type);
  llvm::Value* result = llvm::Constant::getNullValue(type->getWithNewBitWidth(1));
  for (size_t i = 0; i < positive.size(); ++i) {
    for (const bool is_negative : {false, true}) {
      if ((classes & (is_negative ? llvm::fneg(positive[i]) : positive[i])) == 0) continue;
      const llvm::APInt start = is_negative ? starts[i] | sign : starts[i];
      llvm::Value* offset = builder.CreateSub(bits, llvm::ConstantInt::get(type, start));
      llvm::Value* size = llvm::ConstantInt::get(type, starts[i + 1] - starts[i]);
      result = builder.CreateOr(builder.CreateICmpULT(offset, size), result);
    }
  }
  return result;
}

// Unlike fmin and fmax, these give NaN for any NaN, and put -0 below +0.
llvm::Value* ieee_extreme(llvm::IntrinsicInst& call, llvm::IRBuilder<>& builder) {
  const bool is_minimum = call.getIntrinsicID() == llvm::Intrinsic::minimum;
  llvm::Value* a = call.getArgOperand(0);
  llvm::Value* b = call.getArgOperand(1);
  llvm::Value* a_bits = builder.CreateBitCast(a, bits_type(a->getType()));
  llvm::Value* b_bits = builder.CreateBitCast(b, a_bits->getType());
  llvm::Value* tied = builder.CreateBitCast(
      builder.CreateBinOp(is_minimum ? llvm::Instruction::Or : llvm::Instruction::And, a_bits,
                          b_bits),
      a->getType());
  llvm::Value* plain = call_builtin(builder, is_minimum ? "fmin" : "fmax", a->getType(), {a, b});
  llvm::Value* ordered = builder.CreateSelect(builder.CreateFCmpOEQ(a, b), tied, plain);
  return builder.CreateSelect(builder.CreateFCmpUNO(a, b), llvm::ConstantFP::getQNaN(a->getType()),
                              ordered);
}

llvm::Value* reduce(llvm::IntrinsicInst& call, llvm::IRBuilder<>& builder) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  llvm::Value* vector = call.getArgOperand(call.arg_size() - 1);
  llvm::Value* result = call.arg_size() == 2 ? call.getArgOperand(0) : nullptr;
  const unsigned opcode = llvm::getArithmeticReductionInstruction(id);
  for (unsigned i = 0; i < llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
       ++i) {
    llvm::Value* next = builder.CreateExtractElement(vector, i);
    if (result == nullptr) {
      result = next;
    } else if (llvm::Instruction::isBinaryOp(opcode)) {
      result = builder.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), result, next);
    } else {
      result = builder.CreateBinaryIntrinsic(llvm::getMinMaxReductionIntrinsicOp(id), result, next);
    }
  }
  return result;
}

// A copy of a known size stays, as OpCopyMemorySized.
llvm::Value* lower_memory_intrinsic(llvm::MemIntrinsic& call, llvm::IRBuilder<>& builder) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (size != nullptr && size->isZero()) return &call;
  const llvm::TargetTransformInfo any_machine(call.getDataLayout());
  if (auto* set = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
    const auto* value = llvm::dyn_cast<llvm::ConstantInt>(set->getValue());
    if (value == nullptr || size == nullptr || size->uge(kLargestFill + 1)) {
      llvm::expandMemSetAsLoop(set);
    } else {
      fill_memory(builder, set->getDest(), set->getDestAlign().valueOrOne(), value->getZExtValue(),
                  size->getZExtValue());
    }
  } else if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(&call)) {
    if (!llvm::expandMemMoveAsLoop(move, any_machine)) return nullptr;
  } else if (size == nullptr || call.getIntrinsicID() == llvm::Intrinsic::memcpy_inline) {
    llvm::expandMemCpyAsLoop(llvm::cast<llvm::MemCpyInst>(&call), any_machine);
  } else {
    return nullptr;
  }
  return &call;
}

llvm::Value* lower_intrinsic(llvm::IntrinsicInst& call, llvm::IRBuilder<>& builder) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  llvm::Type* type = call.getType();
  llvm::SmallVector<llvm::Value*> arguments(call.args());
  if (auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
    return lower_memory_intrinsic(*memory, builder);
  if (llvm::Intrinsic::getBaseName(id).starts_with("llvm.vector.reduce"))
    return reduce(call, builder);
  if (const llvm::StringRef name = same_builtin(id); !name.empty()) {
    return call_builtin(builder, name, type, arguments);
  }
  switch (id) {
    case llvm::Intrinsic::fmuladd:
      // Drivers fuse a*b+c when they compile source, and do not fuse mad().
      if (!type->getScalarType()->isHalfTy()) return call_builtin(builder, "fma", type, arguments);
      // For halves, CPUs have only slow functions for either, so fusing is left to the driver.
      builder.getFastMathFlags().setAllowContract();
      return builder.CreateFAdd(builder.CreateFMul(arguments[0], arguments[1]), arguments[2]);
    case llvm::Intrinsic::minimum:
    case llvm::Intrinsic::maximum:
      return ieee_extreme(call, builder);
    case llvm::Intrinsic::is_fpclass:
      return is_in_class(arguments[0],
                         static_cast<llvm::FPClassTest>(
                             llvm::cast<llvm::ConstantInt>(arguments[1])->getZExtValue()),
                         builder);
    case llvm::Intrinsic::canonicalize:
      return arguments[0];
    case llvm::Intrinsic::ptrmask:
      return builder.CreateIntToPtr(
          builder.CreateAnd(builder.CreatePtrToInt(arguments[0], arguments[1]->getType()),
                            arguments[1]),
          type);
    case llvm::Intrinsic::readcyclecounter:  // LLVM gives 0 for these wherever a machine has none.
    case llvm::Intrinsic::readsteadycounter:
      return llvm::Constant::getNullValue(type);
    case llvm::Intrinsic::allow_runtime_check:
      return llvm::ConstantInt::get(type, 1);
    case llvm::Intrinsic::trap:  // OpenCL cannot stop a kernel; "unreachable" follows
    case llvm::Intrinsic::debugtrap:
      return &call;
    default:
      return expand_integer_intrinsic(call, builder);
  }
}

// SPIR-V drivers disagree on structs as values, so the results of an intrinsic are taken apart.
llvm::Value* forward_field(llvm::Instruction& instruction, llvm::IRBuilder<>& /*builder*/) {
  auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
  return field != nullptr
             ? llvm::FindInsertedValue(field->getAggregateOperand(), field->getIndices())
             : nullptr;
}

}  // namespace

bool lower_intrinsics(llvm::Module& module) {
  bool fuses = false;
  bool calls_fma = false;
  for (const llvm::Function& function : module) {
    const llvm::Intrinsic::ID id = function.getIntrinsicID();
    calls_fma =
        calls_fma || id == llvm::Intrinsic::fma || Mangled(function.getName()).name == "fma";
    fuses = fuses || id == llvm::Intrinsic::fmuladd;
  }
  // An intrinsic may be expanded into other intrinsics.
  for (bool changed = true; std::exchange(changed, false);) {
    rewrite_instructions(module, [&](llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      llvm::Value* lowered = call != nullptr ? lower_intrinsic(*call, builder) : nullptr;
      changed = changed || lowered != nullptr;
      return lowered;
    });
  }
  rewrite_instructions(module, forward_field);
  run_passes(module, "function(dce),globaldce");
  return fuses && !calls_fma;
}

}  // namespace clpack::ir
