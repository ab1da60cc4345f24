#include "sdk/spirv/typed_copies.hpp"

#include <unordered_map>

#include "sdk/spirv/module_edit.hpp"

namespace clpack::sdk::spirv {
namespace {

class TypedCopies {
 public:
  explicit TypedCopies(ByteView module) : edit_(module) {}

  void read(const Instruction& instruction) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::TypeInt) {
      if (instruction.has(1, 8)) byte_ = instruction.operand(0);
      if (instruction.has(1, 32)) word_ = instruction.operand(0);
    } else if (opcode == Op::TypePointer) {
      storage_of_type_[instruction.operand(0)] = instruction.operand(1);
    } else if (opcode == Op::Constant) {
      constants_[instruction.operand(1)] = instruction;
    } else if (opcode == Op::CopyMemorySized) {
      rewrite(instruction);
    } else if (opcode != Op::Function && instruction.operand_count() >= 2) {
      const auto type = storage_of_type_.find(instruction.operand(0));
      if (type != storage_of_type_.end()) storage_.emplace(instruction.operand(1), type->second);
    }
  }

  Secret result() const { return edit_.result(); }

 private:
  void rewrite(const Instruction& copy) {
    const auto to = storage_.find(copy.operand(0));
    const auto from = storage_.find(copy.operand(1));
    const auto constant = constants_.find(copy.operand(2));
    if (from == storage_.end() || to == storage_.end() || constant == constants_.end()) return;
    const uint32_t size = constant->second.operand(2);
    if (size == 0 || byte_ == 0 || word_ == 0) return;
    const uint32_t access = copy.operand_or(3, 0);
    const bool is_aligned = (access & memory_access::kAligned) != 0 && copy.operand(4) >= kWordSize;
    const bool is_from_constant =
        from->second == static_cast<uint32_t>(StorageClass::UniformConstant);
    if (!is_from_constant && is_aligned) return;

    const bool is_in_words = is_aligned && size % kWordSize == 0;
    const uint32_t count = edit_.new_id();
    const uint32_t array = edit_.new_id();
    edit_.declare(Op::Constant, {word_, count, is_in_words ? size / uint32_t{kWordSize} : size});
    edit_.declare(Op::TypeArray, {array, is_in_words ? word_ : byte_, count});
    const auto as_array = [&](uint32_t pointer, uint32_t storage) {
      const uint32_t type = edit_.new_id();
      const uint32_t cast = edit_.new_id();
      edit_.declare(Op::TypePointer, {type, storage, array});
      edit_.add_before(copy, Op::Bitcast, {type, cast, pointer});
      return cast;
    };
    edit_.add_before(copy, Op::CopyMemory,
                     {as_array(to->first, to->second), as_array(from->first, from->second),
                      access & memory_access::kVolatile});
    edit_.remove(copy);
  }

  ModuleEdit edit_;
  uint32_t byte_ = 0;
  uint32_t word_ = 0;
  std::unordered_map<uint32_t, Instruction> constants_;
  std::unordered_map<uint32_t, uint32_t> storage_of_type_;
  std::unordered_map<uint32_t, uint32_t> storage_;  // of each pointer
};

}  // namespace

Secret with_typed_copies(ByteView module) {
  TypedCopies copies(module);
  for (const Instruction instruction : Module(module)) copies.read(instruction);
  return copies.result();
}

}  // namespace clpack::sdk::spirv
