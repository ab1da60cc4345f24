#pragma once

#include <map>

#include "sdk/spirv/reader.hpp"

namespace clpack::sdk::spirv {

// Collects additions to a module and removals from it, and then writes it anew.
class ModuleEdit {
 public:
  using Operands = std::vector<uint32_t>;

  explicit ModuleEdit(ByteView module) : module_(module), id_bound_(Module(module).id_bound()) {}

  uint32_t new_id() { return id_bound_++; }

  // `place` was read from the module. What is added at one place keeps its order.
  void add_before(const Instruction& place, Op opcode, const Operands& operands);
  void remove(const Instruction& instruction);

  // Adds a type, a constant or an imported function, before the module's first function.
  void declare(Op opcode, const Operands& operands);

  Secret result() const;

  // The operands, followed by a string as SPIR-V stores it.
  static Operands with_text(Operands operands, std::string_view text);

 private:
  struct Change {
    std::vector<uint32_t> added;
    size_t removed_size = 0;
  };

  ByteView module_;
  uint32_t id_bound_;
  std::optional<Instruction> first_function_;  // The first call of declare() finds it.
  std::map<const uint8_t*, Change> changes_;
};

}  // namespace clpack::sdk::spirv
