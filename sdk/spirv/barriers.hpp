#pragma once

#include <unordered_set>

#include "sdk/spirv/reader.hpp"

namespace clpack::sdk::spirv {

// Where a module's work-items may wait for each other.
class Barriers {
 public:
  explicit Barriers(ByteView module);

  // True for a barrier, and for a call that leads to one.
  bool is_barrier(const Instruction& instruction) const;
  bool are_in(uint32_t function) const { return functions_.contains(function); }

 private:
  std::unordered_set<uint32_t> functions_;
};

}  // namespace clpack::sdk::spirv
