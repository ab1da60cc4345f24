// Arithmetic and bit instructions.
#include "sdk/translate/expressions.hpp"
#include "sdk/translate/instructions.hpp"

namespace clpack::sdk::translate {
namespace {

bool is_promoted(const Type& type) { return !type.is_vector() && type.bits < 32; }

// C would promote narrow operands to int, whose product can overflow.
void unsigned_operator(const Operation& op, std::string_view symbol, const Text& right) {
  if (!is_promoted(op.type())) return op.yield(op[2], symbol, right);
  op.yield(as_result(op.type(), cat("(uint)", op[2], symbol, right)));
}

void signed_operator(const Operation& op, std::string_view symbol) {
  op.yield(as_result(op.type(), cat(as_signed(op[2]), symbol, as_signed(op[3]))));
}

// A signed operator tells the compiler that there is no overflow, which lets it widen loop
// counters.
void wrapping_operator(const Operation& op, std::string_view symbol) {
  if (op.decorations().no_signed_wrap && !op.type().is_vector() && !is_promoted(op.type())) {
    return signed_operator(op, symbol);
  }
  unsigned_operator(op, symbol, op[3].text);
}

// NVIDIA's compiler makes a divisor's unused lanes undefined, and then drops the whole division.
void divide(const Operation& op, bool is_signed, std::string_view symbol) {
  const Type& type = op.type();
  if (op.unit.dialect != Dialect::nvidia || !type.is_vector() || op.unit.constant_depth > 0) {
    return is_signed ? signed_operator(op, symbol) : unsigned_operator(op, symbol, op[3].text);
  }
  const std::string scalar = integer_name(is_signed, type.bits, 1);
  const Value& result = op.result_variable();
  op.statement(result, '=', op[2]);
  for (uint32_t lane = 0; lane < type.lanes; ++lane) {
    const std::string part = concat(".s", lane_digit(lane));
    op.statement(result, part, "=(", scalar, ')', result, part, symbol, '(', scalar, ')', op[3],
                 part);
  }
}

// OpenCL C wants both vectors of a shift to have one element size.
Text shift_count(const Operation& op) {
  if (!op.type().is_vector() || op[3].type->bits == op.type().bits) return op[3].text;
  return cat("convert_", op.type(), '(', op[3], ')');
}

// The result of SMod and FMod has the divisor's sign. That of % and fmod() has the dividend's.
void modulo(const Operation& op) {
  const Type& type = op.type();
  const Text zero = cat('(', type.is_integer() ? signed_name(type) : type.name, ")(0)");
  const Text divisor = as_signed(op[3]);
  const Text rest = type.is_integer() ? cat('(', as_signed(op[2]), '%', divisor, ')')
                                      : cat("fmod(", op[2], ',', divisor, ')');
  op.yield(as_result(type, cat('(', rest, "!=", zero, ")&((", rest, '<', zero, ")!=(", divisor, '<',
                               zero, "))?", rest, '+', divisor, ':', rest)));
}

void two_part_result(const Operation& op) {
  const Type& part = op.type().part(0);
  const Value& a = op[2];
  const Value& b = op[3];
  const Value& result = op.result_variable();
  const Op opcode = op.opcode();
  const char symbol = opcode == Op::IAddCarry ? '+' : opcode == Op::ISubBorrow ? '-' : '*';
  op.statement(result, ".m0=", is_promoted(part) ? "(uint)" : "", a, symbol, b);
  const bool is_signed = opcode == Op::SMulExtended;
  const Text high =
      symbol == '+'   ? cat('(', result, ".m0<", a, ')')
      : symbol == '-' ? cat('(', a, '<', b, ')')
                      : cat("mul_hi(", with_sign(is_signed, a), ',', with_sign(is_signed, b), ')');
  op.statement(result, ".m1=", as_result(part, high), symbol == '*' ? "" : cat("&(", part, ")(1)"));
}

// cl_khr_integer_dot_product always has the functions on four packed bytes.
void integer_dot(const Operation& op) {
  if (op.type().bits != 32 || op[2].type->size != 4 || op[2].type->lanes == 2) {
    unsupported("an integer dot product that is not of four bytes into 32 bits");
  }
  constexpr std::array kSigns = {"ss_int", "uu_uint", "su_int"};
  const size_t index = distance_from(Op::SDot, op.opcode());
  const bool accumulates = index >= kSigns.size();
  Text arguments = cat("as_uint(", op[2], "),as_uint(", op[3], ')');
  if (accumulates) write_item(arguments, with_sign(op.opcode() != Op::UDotAccSat, op[4]));
  op.compute("(uint)dot", accumulates ? "_acc_sat" : "", "_4x8packed_",
             kSigns.at(index % kSigns.size()), '(', arguments, ')');
}

void bit_function(const Operation& op) {
  const Type& type = op.type();
  switch (op.opcode()) {
    case Op::BitCount:
      return op.compute("convert_", type, "(popcount(", op[2], "))");
    case Op::BitReverse:
      return op.compute("bit_reverse(", op[2], ')');
    case Op::BitFieldInsert:
      return op.compute("bitfield_insert(", op[2], ',', op[3], ",(uint)", op[4], ",(uint)", op[5],
                        ')');
    default:
      op.compute(
          as_result(type, cat("bitfield_extract_", op.opcode() == Op::BitFieldSExtract ? "" : "un",
                              "signed(", op[2], ",(uint)", op[3], ",(uint)", op[4], ')')));
  }
}

bool translate_float_arithmetic(const Operation& op) {
  switch (op.opcode()) {
    case Op::FNegate:
      op.yield('-', op[2]);
      return true;
    case Op::FAdd:
      op.yield(op[2], '+', op[3]);
      return true;
    case Op::FSub:
      op.yield(op[2], '-', op[3]);
      return true;
    case Op::FMul:
    case Op::VectorTimesScalar:
      op.yield(op[2], '*', op[3]);
      return true;
    case Op::FDiv:
      op.yield(op[2], '/', op[3]);
      return true;
    case Op::FRem:
      op.compute("fmod(", op[2], ',', op[3], ')');
      return true;
    case Op::Dot:
      op.compute("dot(", op[2], ',', op[3], ')');
      return true;
    default:
      return false;
  }
}

}  // namespace

bool translate_arithmetic(const Operation& op) {
  const Op opcode = op.opcode();
  switch (opcode) {
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
      wrapping_operator(op, opcode == Op::IAdd ? "+" : opcode == Op::ISub ? "-" : "*");
      return true;
    case Op::UDiv:
    case Op::UMod:
      divide(op, false, opcode == Op::UDiv ? "/" : "%");
      return true;
    case Op::SDiv:
    case Op::SRem:
      divide(op, true, opcode == Op::SDiv ? "/" : "%");
      return true;
    case Op::SMod:
    case Op::FMod:
      modulo(op);
      return true;
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::BitwiseAnd:
      unsigned_operator(op,
                        opcode == Op::BitwiseOr    ? "|"
                        : opcode == Op::BitwiseXor ? "^"
                                                   : "&",
                        op[3].text);
      return true;
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
      unsigned_operator(op, opcode == Op::ShiftLeftLogical ? "<<" : ">>", shift_count(op));
      return true;
    case Op::ShiftRightArithmetic:
      op.yield(as_result(op.type(), cat(as_signed(op[2]), ">>", shift_count(op))));
      return true;
    case Op::SNegate:
    case Op::Not:
      op.yield(as_result(op.type(), cat(opcode == Op::Not ? '~' : '-', op[2])));
      return true;
    default:
      break;
  }
  if (is_between(opcode, Op::IAddCarry, Op::SMulExtended)) {
    two_part_result(op);
  } else if (is_between(opcode, Op::BitFieldInsert, Op::BitCount)) {
    bit_function(op);
  } else if (is_between(opcode, Op::SDot, Op::SUDotAccSat)) {
    integer_dot(op);
  } else {
    return translate_float_arithmetic(op);
  }
  return true;
}

}  // namespace clpack::sdk::translate
