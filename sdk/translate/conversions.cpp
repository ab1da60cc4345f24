// Conversions of numbers and of pointers.
#include "sdk/translate/expressions.hpp"
#include "sdk/translate/instructions.hpp"

namespace clpack::sdk::translate {
namespace {

// NVIDIA's compiler turns a weighted sum of widened bytes into dp2a, with the wrong operands. It
// cannot see through its own convert_ functions, which cost no extra instruction.
bool hides_widening(const Operation& op) {
  const Type& from = *op[2].type;
  return op.unit.dialect == Dialect::nvidia && op.unit.constant_depth == 0 && from.is_integer() &&
         op.type().is_integer() && from.bits < 32 && from.bits < op.type().bits;
}

void convert_number(const Operation& op, bool from_signed, bool to_signed) {
  const Type& type = op.type();
  const Decorations& decorations = op.decorations();
  const bool saturates = decorations.saturates || op.opcode() == Op::SatConvertSToU ||
                         op.opcode() == Op::SatConvertUToS;
  const std::string modifiers =
      concat(saturates && type.is_integer() ? "_sat" : "",
             decorations.rounding ? kRoundings.at(*decorations.rounding % kRoundings.size()) : "");
  const Text name = to_signed ? cat(signed_name(type)) : cat(type);
  const Text source = with_sign(from_signed, op[2]);
  const Text converted = type.is_vector() || !modifiers.empty() || hides_widening(op)
                             ? cat("convert_", name, modifiers, '(', source, ')')
                             : cat('(', name, ')', source);
  op.yield(to_signed ? as_result(type, converted) : converted);
}

void cast_pointer(const Operation& op) {
  const Value& pointer = op[2];
  if (pointer.is_built_in_address || op.type().target().is_handle()) return op.alias(pointer);
  if (pointer.base_variable == 0) return op.yield('(', op.type(), ')', pointer);
  const Value& variable = op.scope.value(pointer.base_variable);
  op.alias(
      {.text = cat("((", op.type(), ')', variable, ')'), .base_variable = pointer.base_variable});
}

void reinterpret_bits(const Operation& op) {
  const Type& type = op.type();
  const Value& from = op[2];
  if (type.is_pointer() && from.type->is_pointer()) return cast_pointer(op);
  if (from.type->is_handle() && from.type->kind == type.kind) return op.alias(from);
  if (type.is_pointer()) return op.yield('(', type, ")as_ulong(", from, ')');
  op.yield("as_", type, '(', from.type->is_pointer() ? "(ulong)" : "", from, ')');
}

// On Mesa a null pointer to private or local memory is not address 0, yet its clang folds the cast
// of one to 0. A call keeps it from that.
void convert_to_address(const Operation& op) {
  const Type& pointer = *op[2].type;
  const bool is_null = op.unit.module.definition(op.word(2)).opcode() == Op::ConstantNull;
  if (!is_null || op.unit.constant_depth > 0) return op.yield('(', op.type(), ")(ulong)", op[2]);
  const std::string name = op.unit.output.name("null_address", op.word(2));
  if (op.unit.output.is_new(name)) {
    op.unit.output.declare("static inline ulong ", name, '(', pointer, " p){return (ulong)p;}\n");
  }
  op.yield('(', op.type(), ')', name, '(', op[2], ')');
}

void cast_if_in_space(const Operation& op) {
  const StorageClass storage = op.type().storage;
  op.yield('(', op.type(), ")to_",
           storage == StorageClass::CrossWorkgroup ? "global"
           : storage == StorageClass::Workgroup    ? "local"
                                                   : "private",
           '(', op[2], ')');
}

}  // namespace

bool translate_conversion(const Operation& op) {
  switch (op.opcode()) {
    case Op::ConvertFToU:
    case Op::ConvertUToF:
    case Op::UConvert:
    case Op::FConvert:
      convert_number(op, false, false);
      return true;
    case Op::ConvertFToS:
    case Op::SatConvertUToS:
      convert_number(op, false, true);
      return true;
    case Op::ConvertSToF:
    case Op::SatConvertSToU:
      convert_number(op, true, false);
      return true;
    case Op::SConvert:
      convert_number(op, true, true);
      return true;
    case Op::ConvertPtrToU:
      convert_to_address(op);
      return true;
    case Op::ConvertUToPtr:
      op.yield('(', op.type(), ")(ulong)", op[2]);
      return true;
    case Op::PtrCastToGeneric:
    case Op::GenericCastToPtr:
      cast_pointer(op);
      return true;
    case Op::GenericCastToPtrExplicit:
      cast_if_in_space(op);
      return true;
    case Op::GenericPtrMemSemantics:
      op.compute("(get_fence(", op[2], ")&(CLK_LOCAL_MEM_FENCE|CLK_GLOBAL_MEM_FENCE))<<8");
      return true;
    case Op::Bitcast:
      reinterpret_bits(op);
      return true;
    default:
      return false;
  }
}

}  // namespace clpack::sdk::translate
