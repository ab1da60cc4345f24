#include "sdk/spirv/stack_alignment.hpp"

#include <unordered_set>

#include "sdk/spirv/anchors.hpp"

namespace clpack::sdk::spirv {

Secret with_aligned_stacks(ByteView module) {
  constexpr uint32_t kWidestRegister = 64;

  ModuleEdit edit(module);
  Anchors anchors(Anchors::Access::kRead);
  std::unordered_set<uint32_t> kernels;
  std::unordered_set<uint32_t> image_types;
  std::optional<Instruction> decoration;
  bool is_kernel = false;
  bool needs_anchor = false;
  for (const Instruction instruction : Module(module)) {
    anchors.read(instruction);
    const Op opcode = instruction.opcode();
    if (opcode == Op::EntryPoint) {
      kernels.insert(instruction.operand(1));
    } else if (opcode == Op::Decorate) {
      decoration = instruction;
    } else if (opcode == Op::TypeImage) {
      image_types.insert(instruction.operand(0));
    } else if (opcode == Op::Function) {
      is_kernel = kernels.contains(instruction.operand(1));
    } else if (opcode == Op::FunctionParameter) {
      needs_anchor |= is_kernel && image_types.contains(instruction.operand(0));
    } else if (needs_anchor && opcode != Op::Label && opcode != Op::Line &&
               opcode != Op::Variable) {
      needs_anchor = false;
      const std::optional<uint32_t> variable = anchors.add_before(instruction, edit);
      if (!decoration || !variable) break;
      edit.add_before(*decoration, Op::Decorate,
                      {*variable, static_cast<uint32_t>(Decoration::Alignment), kWidestRegister});
    }
  }
  return edit.result();
}

}  // namespace clpack::sdk::spirv
