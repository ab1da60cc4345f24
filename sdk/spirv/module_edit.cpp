#include "sdk/spirv/module_edit.hpp"

#include <algorithm>

namespace clpack::sdk::spirv {

void ModuleEdit::add_before(const Instruction& place, Op opcode, const Operands& operands) {
  std::vector<uint32_t>& words = changes_[place.bytes().data()].added;
  words.push_back(first_word(opcode, operands.size()));
  words.insert(words.end(), operands.begin(), operands.end());
}

void ModuleEdit::remove(const Instruction& instruction) {
  changes_[instruction.bytes().data()].removed_size = instruction.bytes().size();
}

void ModuleEdit::declare(Op opcode, const Operands& operands) {
  if (!first_function_) {
    const Module instructions(module_);
    const auto found = std::ranges::find(instructions, Op::Function, &Instruction::opcode);
    if (found == instructions.end()) fail_malformed();
    first_function_ = *found;
  }
  add_before(*first_function_, opcode, operands);
}

ModuleEdit::Operands ModuleEdit::with_text(Operands operands, std::string_view text) {
  const size_t start = operands.size();
  operands.resize(start + text.size() / kWordSize + 1);  // It ends with at least one zero byte.
  for (size_t i = 0; i < text.size(); ++i) {
    operands[start + i / kWordSize] |= uint32_t{bytes_of(text)[i]} << (i % kWordSize * 8);
  }
  return operands;
}

Secret ModuleEdit::result() const {
  constexpr size_t kIdBoundOffset = 3 * kWordSize;
  size_t size = module_.size();
  for (const auto& [place, change] : changes_) {
    size = size + change.added.size() * kWordSize - change.removed_size;
  }
  Secret result(size);
  const uint8_t* from = module_.data();
  uint8_t* to = result.data();
  for (const auto& [place, change] : changes_) {
    to = std::copy(from, place, to);
    for (const uint32_t word : change.added) to = std::ranges::copy(little_endian(word), to).out;
    from = place + change.removed_size;
  }
  std::copy(from, module_.data() + module_.size(), to);
  std::ranges::copy(little_endian(id_bound_), result.data() + kIdBoundOffset);
  return result;
}

}  // namespace clpack::sdk::spirv
