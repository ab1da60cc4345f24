#pragma once

#include <map>

#include "sdk/spirv/reader.hpp"

namespace clpack::sdk::spirv {

// Collects changes that make a module longer, and then writes it anew.
class ModuleEdit {
 public:
  using Operands = std::vector<uint32_t>;

  explicit ModuleEdit(ByteView module) : module_(module), id_bound_(Module(module).id_bound()) {}

  uint32_t new_id() { return id_bound_++; }

  // `place` was read from the module. What is added at one place keeps its order.
  void add_before(const Instruction& place, Op opcode, const Operands& operands);
  void remove(const Instruction& instruction);

  Secret result() const;

 private:
  struct Change {
    std::vector<uint32_t> added;
    size_t removed_size = 0;
  };

  ByteView module_;
  uint32_t id_bound_;
  std::map<const uint8_t*, Change> changes_;
};

}  // namespace clpack::sdk::spirv
