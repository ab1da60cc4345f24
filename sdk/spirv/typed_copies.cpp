#include "sdk/spirv/typed_copies.hpp"

#include <unordered_map>
#include <unordered_set>

#include "sdk/spirv/module_edit.hpp"

namespace clpack::sdk::spirv {
namespace {

class TypedCopies {
 public:
  explicit TypedCopies(ByteView module) : edit_(module) {}

  void read(const Instruction& instruction) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::TypeInt && instruction.has(1, 8)) {
      byte_ = instruction.operand(0);
    } else if (opcode == Op::TypePointer) {
      storage_of_type_[instruction.operand(0)] = instruction.operand(1);
    } else if (opcode == Op::Constant && !instruction.has(2, 0)) {
      sizes_.insert(instruction.operand(1));
    } else if (opcode == Op::Function) {
      first_function_ = first_function_.value_or(instruction);
    } else if (opcode == Op::CopyMemorySized) {
      rewrite(instruction);
    } else if (instruction.operand_count() >= 2) {
      const auto type = storage_of_type_.find(instruction.operand(0));
      if (type != storage_of_type_.end()) storage_.emplace(instruction.operand(1), type->second);
    }
  }

  Secret result() const { return edit_.result(); }

 private:
  void rewrite(const Instruction& copy) {
    const auto to = storage_.find(copy.operand(0));
    const auto from = storage_.find(copy.operand(1));
    if (from == storage_.end() || to == storage_.end() || !sizes_.contains(copy.operand(2))) return;
    if (byte_ == 0 || !first_function_) return;
    const uint32_t access = copy.operand_or(3, 0);
    const bool is_in_words = (access & memory_access::kAligned) != 0 && copy.operand(4) >= 4;
    if (is_in_words && from->second != static_cast<uint32_t>(StorageClass::UniformConstant)) return;

    const uint32_t array = edit_.new_id();
    edit_.add_before(*first_function_, Op::TypeArray, {array, byte_, copy.operand(2)});
    const auto as_array = [&, types = *first_function_](uint32_t pointer, uint32_t storage) {
      const uint32_t type = edit_.new_id();
      const uint32_t cast = edit_.new_id();
      edit_.add_before(types, Op::TypePointer, {type, storage, array});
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
  std::optional<Instruction> first_function_;  // new types go before it
  std::unordered_set<uint32_t> sizes_;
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
