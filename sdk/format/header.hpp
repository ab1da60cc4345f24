// The public part of a pack, as docs/format.md lays it out.
#pragma once

#include <string>

#include "sdk/base/text.hpp"
#include "sdk/crypto/key_ring.hpp"
#include "sdk/format/pack_source.hpp"

namespace clpack::sdk {

constexpr std::array<uint8_t, 8> kMagic = {0x89, 'C', 'L', 'P', 'A', 'C', 'K', '\n'};
constexpr uint32_t kFormatVersion = 3;  // the newest; every older one is read too
constexpr uint32_t kDevelopmentFlag = 1;
constexpr size_t kFixedHeaderSize = 104;
constexpr size_t kRecipientSize = 112;
constexpr size_t kBlobRecordSize = 52;

struct PackLabel {
  std::string product;
  uint64_t release = 1;
  uint32_t interface_number = 1;
  bool development = false;  // made with throw-away keys
  uint32_t format = kFormatVersion;
};

struct Recipient {
  Digest id{};
  std::array<uint8_t, 80> wrapped{};
};

struct BlobRecord {
  uint64_t offset = 0;  // from the end of the signature
  uint32_t stored_size = 0;
  uint32_t plain_size = 0;
  uint32_t base = 0;  // the blob that it is compressed against; 0 for none
  Digest hash{};      // of the stored bytes
};

struct Header {
  PackLabel label;
  Digest signer_id{};
  Digest commitment{};
  std::vector<Recipient> recipients;
  std::vector<BlobRecord> blobs;

  uint64_t size() const {
    return kFixedHeaderSize + label.product.size() + recipients.size() * kRecipientSize +
           blobs.size() * kBlobRecordSize;
  }
  uint64_t blobs_start() const { return size() + sizeof(Signature); }
};

// The short message that a signer signs for these header bytes.
Bytes signed_message(ByteView header);

// Checks the signature, and only then reads the fields.
Header read_header(const PackSource& source, const KeyRing& keys);

}  // namespace clpack::sdk
