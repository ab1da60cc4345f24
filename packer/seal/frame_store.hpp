#pragma once

#include "packer/seal/contents.hpp"

namespace clpack::packer {

struct FrameRecipe {
  const PayloadFile* payload = nullptr;
  const PayloadFile* base = nullptr;  // may be null
  int level = 0;
};

// Compressed payloads in a private folder, each made once. Any number of threads may use it.
class FrameStore {
 public:
  explicit FrameStore(Path folder) : folder_(std::move(folder)) {}

  // Makes the frame if it is not there, and says about how large it is.
  uint64_t ensure(const FrameRecipe& recipe) const;

  // A missing or damaged one is made again.
  sdk::Secret read(const FrameRecipe& recipe) const;

 private:
  Path path_of(const FrameRecipe& recipe) const;

  Path folder_;
};

}  // namespace clpack::packer
