#include "sdk/spirv/anchors.hpp"

namespace clpack::sdk::spirv {

void Anchors::read(const Instruction& instruction) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::TypeInt && instruction.has(1, 32)) {
    integer_ = instruction.operand(0);
  } else if (opcode == Op::Function) {
    body_.reset();
  } else if (opcode != Op::FunctionParameter && opcode != Op::Label && opcode != Op::Line) {
    body_ = body_.value_or(instruction);
  }
}

std::optional<uint32_t> Anchors::add_before(const Instruction& place, ModuleEdit& edit) {
  constexpr auto kPrivate = static_cast<uint32_t>(StorageClass::Function);
  if (integer_ == 0 || !body_) return std::nullopt;
  if (pointer_ == 0) {
    pointer_ = edit.new_id();
    edit.declare(Op::TypePointer, {pointer_, kPrivate, integer_});
    zero_ = edit.new_id();
    edit.declare(Op::ConstantNull, {integer_, zero_});
  }
  const uint32_t variable = edit.new_id();
  edit.add_before(*body_, Op::Variable, {pointer_, variable, kPrivate});
  if (access_ == Access::kRead) {
    edit.add_before(place, Op::Load, {integer_, edit.new_id(), variable, memory_access::kVolatile});
  } else {
    edit.add_before(place, Op::Store, {variable, zero_, memory_access::kVolatile});
  }
  return variable;
}

}  // namespace clpack::sdk::spirv
