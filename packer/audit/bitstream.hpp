// LLVM's bitstream container (llvm.org/docs/BitCodeFormat.html). It describes its own layout, so
// this reads every LLVM version's, and knows nothing of what the records mean.
#pragma once

#include <vector>

#include "packer/audit/strings.hpp"

namespace clpack::packer::audit {

struct Record {
  uint64_t block = 0;  // the id of the block that it is in
  uint64_t code = 0;
  std::vector<uint64_t> operands;
  ByteView blob;
};

// Throws Unreadable past the end.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}

  uint64_t fixed(uint64_t width);     // at most 32 bits
  uint64_t variable(uint64_t width);  // in chunks of 2 to 32 bits
  void align();                       // to 32 bits
  ByteView take(uint64_t size);       // once aligned

  size_t bytes_read() const { return position_ / 8; }
  uint64_t bits_left() const { return bytes_.size() * 8 - position_; }

 private:
  ByteView bytes_;
  uint64_t position_ = 0;
};

[[noreturn]] void fail_damaged_bitcode();

struct BitstreamVisitor {
  std::function<void(const Record&)> record;
  std::function<void(uint64_t block)> enter;
};

// Walks the top-level blocks that follow the four-byte magic number, and returns where they end.
size_t walk_bitstream(ByteView bytes, const BitstreamVisitor& visitor);

}  // namespace clpack::packer::audit
