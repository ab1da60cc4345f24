#include "packer/compiler/llvm/passes.hpp"
#include "packer/compiler/llvm/spirv/function_writer.hpp"
#include "sdk/spirv/wrap_hints.hpp"

namespace clpack::ir {
namespace {

using spv::Op;
using LlvmOp = llvm::Instruction;

// For an LLVM instruction that is one of SPIR-V's with the same operands. Else OpNop.
Op equivalent_opcode(unsigned opcode) {
  static const std::map<unsigned, Op> kEquivalents = {{LlvmOp::Add, Op::OpIAdd},
                                                      {LlvmOp::Sub, Op::OpISub},
                                                      {LlvmOp::Mul, Op::OpIMul},
                                                      {LlvmOp::UDiv, Op::OpUDiv},
                                                      {LlvmOp::SDiv, Op::OpSDiv},
                                                      {LlvmOp::URem, Op::OpUMod},
                                                      {LlvmOp::SRem, Op::OpSRem},
                                                      {LlvmOp::Shl, Op::OpShiftLeftLogical},
                                                      {LlvmOp::LShr, Op::OpShiftRightLogical},
                                                      {LlvmOp::AShr, Op::OpShiftRightArithmetic},
                                                      {LlvmOp::And, Op::OpBitwiseAnd},
                                                      {LlvmOp::Or, Op::OpBitwiseOr},
                                                      {LlvmOp::Xor, Op::OpBitwiseXor},
                                                      {LlvmOp::FAdd, Op::OpFAdd},
                                                      {LlvmOp::FSub, Op::OpFSub},
                                                      {LlvmOp::FMul, Op::OpFMul},
                                                      {LlvmOp::FDiv, Op::OpFDiv},
                                                      {LlvmOp::FRem, Op::OpFRem},
                                                      {LlvmOp::FNeg, Op::OpFNegate},
                                                      {LlvmOp::Trunc, Op::OpUConvert},
                                                      {LlvmOp::ZExt, Op::OpUConvert},
                                                      {LlvmOp::SExt, Op::OpSConvert},
                                                      {LlvmOp::FPToUI, Op::OpConvertFToU},
                                                      {LlvmOp::FPToSI, Op::OpConvertFToS},
                                                      {LlvmOp::UIToFP, Op::OpConvertUToF},
                                                      {LlvmOp::SIToFP, Op::OpConvertSToF},
                                                      {LlvmOp::FPTrunc, Op::OpFConvert},
                                                      {LlvmOp::FPExt, Op::OpFConvert},
                                                      {LlvmOp::PtrToInt, Op::OpConvertPtrToU},
                                                      {LlvmOp::IntToPtr, Op::OpConvertUToPtr},
                                                      {LlvmOp::BitCast, Op::OpBitcast}};
  const auto same = kEquivalents.find(opcode);
  return same != kEquivalents.end() ? same->second : Op::OpNop;
}

bool is_bool(const llvm::Type* type) { return type->isIntOrIntVectorTy(1); }

Id write_comparison(FunctionWriter& out, llvm::CmpInst& compare) {
  // In the order of LLVM's predicates.
  constexpr std::array kOfFloats = {Op::OpNop,
                                    Op::OpFOrdEqual,
                                    Op::OpFOrdGreaterThan,
                                    Op::OpFOrdGreaterThanEqual,
                                    Op::OpFOrdLessThan,
                                    Op::OpFOrdLessThanEqual,
                                    Op::OpFOrdNotEqual,
                                    Op::OpOrdered,
                                    Op::OpUnordered,
                                    Op::OpFUnordEqual,
                                    Op::OpFUnordGreaterThan,
                                    Op::OpFUnordGreaterThanEqual,
                                    Op::OpFUnordLessThan,
                                    Op::OpFUnordLessThanEqual,
                                    Op::OpFUnordNotEqual,
                                    Op::OpNop};
  constexpr std::array kOfIntegers = {
      Op::OpIEqual,    Op::OpINotEqual,      Op::OpUGreaterThan, Op::OpUGreaterThanEqual,
      Op::OpULessThan, Op::OpULessThanEqual, Op::OpSGreaterThan, Op::OpSGreaterThanEqual,
      Op::OpSLessThan, Op::OpSLessThanEqual};
  const unsigned predicate = compare.getPredicate();
  const Op opcode = compare.isFPPredicate()
                        ? kOfFloats.at(predicate)
                        : kOfIntegers.at(predicate - llvm::CmpInst::FIRST_ICMP_PREDICATE);
  if (opcode == Op::OpNop)
    return out.id(llvm::ConstantInt::getBool(compare.getType(), predicate != 0));

  const auto as_number = [&](llvm::Value* value) {
    llvm::Type* type = value->getType();
    if (is_bool(type)) return out.widen_bool(out.id(value), type->getWithNewBitWidth(32), -1);
    if (!type->isPointerTy()) return out.id(value);
    return out.emit(Op::OpConvertPtrToU, llvm::Type::getInt64Ty(type->getContext()),
                    {out.id(value)});
  };
  return out.emit(opcode, compare.getType(),
                  {as_number(compare.getOperand(0)), as_number(compare.getOperand(1))});
}

// SPIR-V has no arithmetic on bools, and no conversions of them.
Id write_bool_operation(FunctionWriter& out, llvm::Instruction& instruction) {
  llvm::Type* type = instruction.getType();
  llvm::Type* from = instruction.getOperand(0)->getType();
  const Id first = out.id(instruction.getOperand(0));
  const auto logical = [&](Op opcode) {
    return out.emit(opcode, type, {first, out.id(instruction.getOperand(1))});
  };
  switch (instruction.getOpcode()) {
    case LlvmOp::And:
    case LlvmOp::Mul:
      return logical(Op::OpLogicalAnd);
    case LlvmOp::Or:
      return logical(Op::OpLogicalOr);
    case LlvmOp::Xor:
    case LlvmOp::Add:
    case LlvmOp::Sub:
      return logical(Op::OpLogicalNotEqual);
    case LlvmOp::ZExt:
    case LlvmOp::UIToFP:
      return out.widen_bool(first, type);
    case LlvmOp::SExt:
    case LlvmOp::SIToFP:
      return out.widen_bool(first, type, -1);
    case LlvmOp::Trunc:
      return out.is_not_zero(
          out.emit(Op::OpBitwiseAnd, from, {first, out.id(llvm::ConstantInt::get(from, 1))}), from);
    default:
      refuse(instruction, "SPIR-V has no such arithmetic on single bits");
  }
}

Id write_arithmetic(FunctionWriter& out, llvm::Instruction& instruction, Op opcode) {
  if (involves(instruction, is_bool)) return write_bool_operation(out, instruction);
  Operands operands;
  for (llvm::Value* operand : instruction.operands()) operands.emplace_back(out.id(operand));
  const Id result = out.emit(opcode, out.type_of(&instruction), operands);
  if (instruction.isBinaryOp() && llvm::isa<llvm::OverflowingBinaryOperator>(instruction) &&
      instruction.hasNoSignedWrap()) {
    out.module.extensions.emplace(sdk::spirv::kWrapHintExtension);
    out.module.decorate(result, spv::Decoration::NoSignedWrap);
  }
  if (!instruction.isBinaryOp() || !llvm::isa<llvm::FPMathOperator>(instruction)) return result;

  using Mode = spv::FPFastMathModeMask;
  const Mode mode = (instruction.hasNoSignedZeros() ? Mode::NSZ : Mode::MaskNone) |
                    (instruction.hasAllowReciprocal() ? Mode::AllowRecip : Mode::MaskNone);
  if (mode != Mode::MaskNone) out.module.decorate(result, spv::Decoration::FPFastMathMode, {mode});
  return result;
}

Id write_access(FunctionWriter& out, llvm::Instruction& access) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const Id pointer = out.id_as(llvm::getLoadStorePointerOperand(&access), type);
  auto how = spv::MemoryAccessMask::Aligned;
  if (access.isVolatile()) how = how | spv::MemoryAccessMask::Volatile;
  if (access.hasMetadata(llvm::LLVMContext::MD_nontemporal))
    how = how | spv::MemoryAccessMask::Nontemporal;
  const uint64_t alignment = llvm::getLoadStoreAlignment(&access).value();
  if (llvm::isa<llvm::LoadInst>(access))
    return out.emit(Op::OpLoad, type, {pointer, how, alignment});
  return out.emit_statement(Op::OpStore,
                            {pointer, out.id_as(access.getOperand(0)), how, alignment});
}

Id write_address(FunctionWriter& out, llvm::GetElementPtrInst& address) {
  Operands operands = {out.id_as(address.getPointerOperand(), address.getSourceElementType())};
  for (llvm::Value* index : address.indices()) operands.emplace_back(out.id(index));
  if (!address.hasIndices()) return operands[0].value;
  return out.emit(address.isInBounds() ? Op::OpInBoundsPtrAccessChain : Op::OpPtrAccessChain,
                  out.type_of(&address), operands);
}

Id write_space_cast(FunctionWriter& out, llvm::AddrSpaceCastInst& cast) {
  llvm::Value* from = cast.getPointerOperand();
  const Id type = out.type_of(&cast);
  // Null stays null, though its bits may differ between spaces. A function's address becomes null
  // too, as in Declarations::address.
  if (llvm::isa<llvm::ConstantPointerNull, llvm::Function>(from->stripPointerCasts()))
    return out.module.null(type);
  if (storage_class(from->getType()) == spv::StorageClass::UniformConstant ||
      storage_class(cast.getType()) == spv::StorageClass::UniformConstant) {
    refuse(cast, "SPIR-V has no cast between constant memory and another address space");
  }
  Id generic = out.id(from);
  if (from->getType()->getPointerAddressSpace() != kGenericSpace) {
    llvm::Type* pointer = llvm::PointerType::get(cast.getContext(), kGenericSpace);
    generic = out.emit(Op::OpPtrCastToGeneric, out.module.type(pointer, out.pointees.of(from)),
                       {generic});
  }
  return cast.getDestAddressSpace() == kGenericSpace
             ? generic
             : out.emit(Op::OpGenericCastToPtr, type, {generic});
}

// The operands are a vector, maybe a new element, and an index.
Id write_element_access(FunctionWriter& out, llvm::Instruction& access) {
  const bool inserts = llvm::isa<llvm::InsertElementInst>(access);
  llvm::Value* vector = access.getOperand(0);
  llvm::Value* index = access.getOperand(inserts ? 2 : 1);
  Operands operands = {out.id(vector)};
  if (inserts) operands.emplace_back(out.id(access.getOperand(1)));
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
  if (known == nullptr ||
      known->uge(llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements())) {
    operands.emplace_back(out.id(index));
    return out.emit(inserts ? Op::OpVectorInsertDynamic : Op::OpVectorExtractDynamic,
                    access.getType(), operands);
  }
  std::ranges::reverse(operands);
  operands.emplace_back(known->getZExtValue());
  return out.emit(inserts ? Op::OpCompositeInsert : Op::OpCompositeExtract, access.getType(),
                  operands);
}

}  // namespace

Id write_operation(FunctionWriter& out, llvm::Instruction& instruction) {
  if (const Op same = equivalent_opcode(instruction.getOpcode()); same != Op::OpNop) {
    return write_arithmetic(out, instruction, same);
  }
  const auto operand = [&](unsigned position) {
    return out.id_as(instruction.getOperand(position));
  };
  const auto with_literals = [&](Op opcode, Operands operands, const auto& literals) {
    operands.insert(operands.end(), literals.begin(), literals.end());
    return out.emit(opcode, instruction.getType(), operands);
  };
  switch (instruction.getOpcode()) {
    case LlvmOp::ICmp:
    case LlvmOp::FCmp:
      return write_comparison(out, llvm::cast<llvm::CmpInst>(instruction));
    case LlvmOp::Load:
    case LlvmOp::Store:
      return write_access(out, instruction);
    case LlvmOp::GetElementPtr:
      return write_address(out, llvm::cast<llvm::GetElementPtrInst>(instruction));
    case LlvmOp::AddrSpaceCast:
      return write_space_cast(out, llvm::cast<llvm::AddrSpaceCastInst>(instruction));
    case LlvmOp::Select: {
      llvm::Type* pointee =
          instruction.getType()->isPointerTy() ? out.pointees.of(&instruction) : nullptr;
      return out.emit(Op::OpSelect, out.type_of(&instruction),
                      {operand(0), out.id_as(instruction.getOperand(1), pointee),
                       out.id_as(instruction.getOperand(2), pointee)});
    }
    case LlvmOp::ExtractElement:
    case LlvmOp::InsertElement:
      return write_element_access(out, instruction);
    case LlvmOp::ShuffleVector:
      return with_literals(Op::OpVectorShuffle, {operand(0), operand(1)},
                           llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask());
    case LlvmOp::ExtractValue:
      return with_literals(Op::OpCompositeExtract, {operand(0)},
                           llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
    case LlvmOp::InsertValue:
      return with_literals(Op::OpCompositeInsert, {operand(1), operand(0)},
                           llvm::cast<llvm::InsertValueInst>(instruction).getIndices());
    default:
      refuse(instruction,
             llvm::Twine("SPIR-V has nothing like LLVM's ") + instruction.getOpcodeName());
  }
}

}  // namespace clpack::ir
