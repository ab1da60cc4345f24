#include "sdk/spirv/barriers.hpp"

#include <unordered_map>

namespace clpack::sdk::spirv {

Barriers::Barriers(ByteView module) {
  std::unordered_map<uint32_t, std::vector<uint32_t>> callers;
  std::vector<uint32_t> pending;
  uint32_t function = 0;
  for (const Instruction instruction : Module(module)) {
    if (instruction.opcode() == Op::Function) function = instruction.operand(1);
    if (instruction.opcode() == Op::FunctionCall) {
      callers[instruction.operand(2)].push_back(function);
    }
    if (is_barrier(instruction)) pending.push_back(function);
  }
  while (!pending.empty()) {
    function = pending.back();
    pending.pop_back();
    if (!functions_.insert(function).second) continue;
    const std::vector<uint32_t>& more = callers[function];
    pending.insert(pending.end(), more.begin(), more.end());
  }
}

bool Barriers::is_barrier(const Instruction& instruction) const {
  const Op opcode = instruction.opcode();
  return opcode == Op::ControlBarrier || opcode == Op::GroupWaitEvents ||
         (opcode == Op::FunctionCall && are_in(instruction.operand(2)));
}

}  // namespace clpack::sdk::spirv
