// The part of Declarations that writes constants, and the variables that they initialize.
#include "packer/compiler/llvm/passes.hpp"
#include "packer/compiler/llvm/spirv/declarations.hpp"

namespace clpack::ir {
namespace {

using spv::Capability;
using spv::Op;

Operands literal_operands(const llvm::Type* type, uint64_t bits) {
  return type->getScalarSizeInBits() > 32 ? Operands{bits, bits >> 32U} : Operands{bits};
}

llvm::APInt bits_of(const llvm::Constant& number) {
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&number);
  return real != nullptr ? real->getValue().bitcastToAPInt() : number.getUniqueInteger();
}

}  // namespace

Id Declarations::scalar(llvm::Type* type, uint64_t bits) {
  if (type->isIntegerTy(1))
    return declare_value(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, this->type(type),
                         {});
  if (const Id known = scalars_.lookup({type, bits})) return known;
  Operands operands = literal_operands(type, bits);
  operands.insert(operands.begin(), {this->type(type), new_id()});
  definitions.add(Op::OpConstant, operands);
  return scalars_[{type, bits}] = operands[1].value;
}

Id Declarations::number(uint64_t value, unsigned width) {
  return scalar(llvm::Type::getIntNTy(byte_->getContext(), width), value);
}

Id Declarations::constant(llvm::Constant* value) {
  llvm::Type* of = value->getType();
  if (llvm::isa<llvm::UndefValue>(value)) value = llvm::Constant::getNullValue(of);
  if (of->isPointerTy()) return address(value);
  if (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
    if (expression->getOpcode() != llvm::Instruction::PtrToInt)
      refuse(*value, "SPIR-V has no constant like this one");
    return declare_value(Op::OpSpecConstantOp, type(of),
                         {Op::OpConvertPtrToU, address(expression->getOperand(0))});
  }
  if (of->isIntegerTy() || of->isFloatingPointTy()) {
    type(of);  // which refuses one that is too wide
    return scalar(of, bits_of(*value).getZExtValue());
  }
  if (value->isNullValue()) return null(type(of));
  if (const Id known = values_.lookup(value)) return known;

  Operands parts;
  if (auto* table = llvm::dyn_cast<llvm::ConstantDataSequential>(value)) {
    // Without a Constant for each element, which a table of millions would make slow.
    llvm::Type* element = table->getElementType();
    for (uint64_t i = 0; i < table->getNumElements(); ++i) {
      parts.emplace_back(
          scalar(element, element->isIntegerTy()
                              ? table->getElementAsInteger(i)
                              : table->getElementAsAPFloat(i).bitcastToAPInt().getZExtValue()));
    }
  } else {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(of);
    const unsigned count = vector != nullptr ? vector->getNumElements() : value->getNumOperands();
    for (unsigned i = 0; i < count; ++i)
      parts.emplace_back(constant(value->getAggregateElement(i)));
  }
  parts.insert(parts.begin(), {type(of), new_id()});
  definitions.add(Op::OpConstantComposite, parts);
  return values_[value] = parts[1].value;
}

// The result points to bytes. A function's address becomes null: it occurs only in a block's
// literal, and OpEnqueueKernel names the function itself.
Id Declarations::address(llvm::Constant* pointer) {
  llvm::Value* base = pointer->stripInBoundsConstantOffsets();
  while (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(base))
    base = expression->getOperand(0);
  auto* target = llvm::dyn_cast<llvm::GlobalVariable>(base);
  if (auto* number = llvm::dyn_cast<llvm::ConstantInt>(base)) {
    return declare_value(Op::OpSpecConstantOp, type(pointer->getType()),
                         {Op::OpConvertUToPtr, constant(number)});
  }
  if (target == nullptr) return null(type(pointer->getType()));

  llvm::APInt offset(target->getDataLayout().getIndexTypeSizeInBits(pointer->getType()), 0);
  if (pointer->stripAndAccumulateConstantOffsets(target->getDataLayout(), offset, true) != target) {
    refuse(*pointer, "SPIR-V has no constant like this one");
  }
  const Id bytes = type(target->getType());
  Id id = variable(*target);
  if (target->getValueType() != byte_)
    id = declare_value(Op::OpSpecConstantOp, bytes, {Op::OpBitcast, id});
  if (offset != 0) {
    id = declare_value(
        Op::OpSpecConstantOp, bytes,
        {Op::OpInBoundsPtrAccessChain, id, number(offset.getZExtValue(), offset.getBitWidth())});
  }
  if (pointer->getType() == target->getType()) return id;
  return declare_value(Op::OpSpecConstantOp, type(pointer->getType()),
                       {Op::OpPtrCastToGeneric, id});
}

Id Declarations::variable(llvm::GlobalVariable& variable) {
  if (const auto [known, is_new] = values_.try_emplace(&variable, 0); !is_new) {
    if (known->second == 0)
      refuse(variable, "SPIR-V has no variable that starts with its own address");
    return known->second;
  }
  if (variable.getValueType()->getScalarType()->isHalfTy()) require(Capability::Float16);
  Operands operands = {type(variable.getType(), variable.getValueType()), new_id(),
                       storage_class(variable.getType())};
  if (variable.getAddressSpace() != kLocalSpace)
    operands.emplace_back(constant(variable.getInitializer()));
  definitions.add(Op::OpVariable, operands);
  const Id id = operands[1].value;
  if (variable.isConstant()) decorate(id, spv::Decoration::Constant);
  if (variable.getAlign()) decorate(id, spv::Decoration::Alignment, {variable.getAlign()->value()});
  return values_[&variable] = id;
}

Id Declarations::specialization_constant(uint32_t position, llvm::Constant* initial) {
  Id& id = specializations_[position];
  if (id != 0) return id;
  const bool is_bool = initial->getType()->isIntegerTy(1);
  Operands operands =
      is_bool ? Operands() : literal_operands(initial->getType(), bits_of(*initial).getZExtValue());
  operands.insert(operands.begin(), {type(initial->getType()), id = new_id()});
  const Op as_bool = initial->isNullValue() ? Op::OpSpecConstantFalse : Op::OpSpecConstantTrue;
  definitions.add(is_bool ? as_bool : Op::OpSpecConstant, operands);
  decorate(id, spv::Decoration::SpecId, {position});
  return id;
}

}  // namespace clpack::ir
