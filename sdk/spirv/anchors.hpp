// An anchor is a volatile access of a private variable. It changes no result, and no optimizer may
// remove it, or its variable, or its block.
#pragma once

#include "sdk/spirv/module_edit.hpp"

namespace clpack::sdk::spirv {

class Anchors {
 public:
  // Intel's CPU runtime is slow with the write. PoCL 7 crashes on the read.
  enum class Access : uint8_t { kRead, kWrite };

  explicit Anchors(Access access) : access_(access) {}

  // Call for each instruction of the module, in order.
  void read(const Instruction& instruction);

  // Adds one before `place`, in the function that is being read, and gives its variable. Nothing in
  // a module without integers.
  std::optional<uint32_t> add_before(const Instruction& place, ModuleEdit& edit);

 private:
  Access access_;
  uint32_t integer_ = 0;
  uint32_t pointer_ = 0;
  uint32_t zero_ = 0;
  std::optional<Instruction> body_;  // new variables go before it
};

}  // namespace clpack::sdk::spirv
