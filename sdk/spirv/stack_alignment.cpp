#include "sdk/spirv/stack_alignment.hpp"

#include <unordered_set>

#include "sdk/spirv/module_edit.hpp"

namespace clpack::sdk::spirv {

Secret with_aligned_stacks(ByteView module) {
  constexpr uint32_t kWidestRegister = 64;
  constexpr auto kPrivate = static_cast<uint32_t>(StorageClass::Function);

  ModuleEdit edit(module);
  std::unordered_set<uint32_t> kernels;
  std::unordered_set<uint32_t> image_types;
  std::optional<Instruction> decoration;
  uint32_t integer = 0;
  uint32_t pointer = 0;
  bool is_kernel = false;
  bool needs_variable = false;
  for (const Instruction instruction : Module(module)) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::EntryPoint) {
      kernels.insert(instruction.operand(1));
    } else if (opcode == Op::Decorate) {
      decoration = instruction;
    } else if (opcode == Op::TypeImage) {
      image_types.insert(instruction.operand(0));
    } else if (opcode == Op::TypeInt && instruction.has(1, 32)) {
      integer = instruction.operand(0);
    } else if (opcode == Op::Function) {
      is_kernel = kernels.contains(instruction.operand(1));
      if (integer == 0 || pointer != 0) continue;
      pointer = edit.new_id();
      edit.add_before(instruction, Op::TypePointer, {pointer, kPrivate, integer});
    } else if (opcode == Op::FunctionParameter) {
      needs_variable |= is_kernel && image_types.contains(instruction.operand(0));
    } else if (needs_variable && opcode != Op::Label && opcode != Op::Variable) {
      needs_variable = false;
      if (!decoration || pointer == 0) break;
      const uint32_t variable = edit.new_id();
      edit.add_before(*decoration, Op::Decorate,
                      {variable, static_cast<uint32_t>(Decoration::Alignment), kWidestRegister});
      edit.add_before(instruction, Op::Variable, {pointer, variable, kPrivate});
      edit.add_before(instruction, Op::Load,
                      {integer, edit.new_id(), variable, memory_access::kVolatile});
    }
  }
  return edit.result();
}

}  // namespace clpack::sdk::spirv
