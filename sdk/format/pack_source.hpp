#pragma once

#include <memory>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// A pack's bytes, in a file or in the host's memory. They can change at any time, so a reader
// copies them before it checks them.
class PackSource {
 public:
  explicit PackSource(const Path& path) : file_(std::make_unique<InputFile>(path)) {}
  explicit PackSource(ByteView memory) : memory_(memory) {}

  uint64_t size() const { return file_ ? file_->size() : memory_.size(); }

  // Throws CLPACK_ERROR_DAMAGED if the pack ends first.
  void copy(uint64_t offset, MutableBytes into) const;

 private:
  std::unique_ptr<InputFile> file_;
  ByteView memory_;
};

}  // namespace clpack::sdk
