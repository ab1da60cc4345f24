#pragma once

#include "packer/seal/seal.hpp"

namespace clpack::packer {

// Encrypts blobs into a new pack one at a time, under a fresh pack key, and then signs it.
class PackWriter {
 public:
  // The index is blob 0. `payload_count` calls of add must follow.
  PackWriter(const sdk::PackLabel& label, const Destination& destination, ByteView index,
             size_t payload_count);

  void add(ByteView frame, uint64_t plain_size, uint32_t base);

  // The output appears only now. Returns its size.
  uint64_t finish();

 private:
  const Signer& signer_;
  sdk::Secret pack_key_;
  sdk::Header header_;
  sdk::OutputFile output_;
  uint32_t next_blob_ = 0;
  uint64_t next_offset_ = 0;
};

}  // namespace clpack::packer
