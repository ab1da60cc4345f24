#include "sdk/spirv/contraction.hpp"

#include <set>

#include "sdk/spirv/module_edit.hpp"

namespace clpack::sdk::spirv {

Secret with_contraction_off(ByteView module) {
  constexpr auto kContractionOff = static_cast<uint32_t>(ExecutionMode::ContractionOff);
  constexpr uint32_t kFast = 0x10;  // of FP Fast Math Mode

  std::set<uint32_t> kernels;
  std::optional<Instruction> after_entry_points;
  for (const Instruction instruction : Module(module)) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::EntryPoint) {
      kernels.insert(instruction.operand(1));
    } else if (!kernels.empty() && !after_entry_points) {
      after_entry_points = instruction;
    }
    if (opcode == Op::ExecutionMode && instruction.has(1, kContractionOff)) {
      kernels.erase(instruction.operand(0));
    }
    if (instruction.decorates_with(Decoration::FPFastMathMode) &&
        (instruction.operand(2) & kFast) != 0) {
      return Secret(module);
    }
  }
  if (!after_entry_points) return Secret(module);
  ModuleEdit edit(module);
  for (const uint32_t kernel : kernels) {
    edit.add_before(*after_entry_points, Op::ExecutionMode, {kernel, kContractionOff});
  }
  return edit.result();
}

}  // namespace clpack::sdk::spirv
