#include "sdk/format/header.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/base/field_cursor.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/format/rules.hpp"

namespace clpack::sdk {
namespace {

constexpr size_t kVersionOffset = 8;
constexpr size_t kHeaderSizeOffset = 12;
constexpr size_t kSignerOffset = 16;

Bytes read_signed_header(const PackSource& source, const KeyRing& keys) {
  Bytes header(static_cast<size_t>(std::min<uint64_t>(source.size(), kFixedHeaderSize)));
  source.copy(0, header);
  require(text_of(header).starts_with(text_of(kMagic)), "S1", "this is not a clpack file",
          CLPACK_ERROR_NOT_A_PACK);
  require(source.size() <= limits::kPackSize, "S2", "it is over 64 GiB", CLPACK_ERROR_LIMIT);
  require(header.size() == kFixedHeaderSize, "S3", "it is cut short");

  const auto version = from_little_endian<uint32_t>(ByteView(header).subspan(kVersionOffset));
  const auto size = from_little_endian<uint32_t>(ByteView(header).subspan(kHeaderSizeOffset));
  require(version >= 1 && version <= kFormatVersion, "S4", "its format version is not 1, 2 or 3",
          CLPACK_ERROR_UNSUPPORTED);
  require(size <= limits::kHeaderSize, "S5", "its header is over 16 MiB", CLPACK_ERROR_LIMIT);
  require(size >= kFixedHeaderSize, "S6", "its header is too small");
  require(size + sizeof(Signature) <= source.size(), "S6", "it is cut short");

  const auto signer_id = to_array<sizeof(Digest)>(ByteView(header).subspan(kSignerOffset));
  const SignerKey* signer = keys.find_signer(signer_id);
  require(signer != nullptr, "S7", "the pack is signed by a key that is not trusted",
          CLPACK_ERROR_UNTRUSTED_SIGNER);

  header.resize(size);
  source.copy(kFixedHeaderSize, MutableBytes(header).subspan(kFixedHeaderSize));
  Signature signature{};
  source.copy(size, signature);
  require(verify_signature(*signer, signed_message(header), signature), "S8",
          "its signature does not match");
  return header;
}

void check_blob_table(const Header& header, uint64_t pack_size) {
  uint64_t offset = 0;
  for (size_t position = 0; position < header.blobs.size(); ++position) {
    const BlobRecord& blob = header.blobs[position];
    if (position == 0) {
      require(blob.plain_size <= limits::kIndexSize, "H6", "its index is over 64 MiB",
              CLPACK_ERROR_LIMIT);
    }
    require(blob.plain_size <= limits::kPayloadSize, "H6", "a payload is over 1 GiB",
            CLPACK_ERROR_LIMIT);
    require(blob.plain_size > 0, "H7", "a blob is empty");
    require(blob.stored_size > kTagSize, "H8", "a blob is too small to hold anything");
    require(blob.stored_size <= blob.plain_size + blob.plain_size / 128 + 1024, "H8",
            "a blob is larger than its content can make it");
    require(blob.offset == offset, "H9", "its blobs overlap or leave a gap");
    if (blob.base != 0) {
      require(blob.base < position, "H10", "a blob's base does not come before it");
      require(header.blobs[blob.base].base == 0, "H10", "a blob's base has a base of its own");
    }
    offset += blob.stored_size;
  }
  require(header.blobs_start() + offset <= pack_size, "H11", "it is cut short");
  require(header.blobs_start() + offset >= pack_size, "H11", "it has bytes after its end");
}

}  // namespace

Bytes signed_message(ByteView header) {
  return join_bytes({bytes_of("clpack/1 header"), sha256(header)});
}

Header read_header(const PackSource& source, const KeyRing& keys) {
  const Bytes bytes = read_signed_header(source, keys);
  FieldCursor cursor(ByteView(bytes).subspan(kSignerOffset));
  Header header;
  header.label.format = from_little_endian<uint32_t>(ByteView(bytes).subspan(kVersionOffset));
  uint32_t flags = 0;
  uint32_t blob_count = 0;
  uint16_t recipient_count = 0;
  uint16_t product_size = 0;
  cursor.read_all(header.signer_id, header.commitment, header.label.release,
                  header.label.interface_number, flags, blob_count, recipient_count, product_size);

  require((flags & ~kDevelopmentFlag) == 0, "H1", "it uses an unknown feature",
          CLPACK_ERROR_UNSUPPORTED);
  header.label.development = (flags & kDevelopmentFlag) != 0;
  require(product_size <= limits::kProductName, "H2", "its product name is over 255 bytes",
          CLPACK_ERROR_LIMIT);
  require(recipient_count <= limits::kRecipients, "H2", "it has over 256 recipients",
          CLPACK_ERROR_LIMIT);
  require(blob_count <= limits::kEntries + 1, "H2", "it has over 200,000 payloads",
          CLPACK_ERROR_LIMIT);
  require(product_size > 0, "H3", "it names no product");
  require(recipient_count > 0, "H3", "it has no recipient");
  require(blob_count > 0, "H3", "it has no index");

  header.label.product.resize(product_size);
  header.recipients.resize(recipient_count);
  header.blobs.resize(blob_count);
  require(header.size() == bytes.size(), "H4", "its header's size does not fit its counts");

  header.label.product = text_of(cursor.take(product_size));
  require(is_printable(header.label.product), "H5", "its product name has a control character");
  for (Recipient& recipient : header.recipients) cursor.read_all(recipient.id, recipient.wrapped);
  for (BlobRecord& blob : header.blobs) {
    cursor.read_all(blob.offset, blob.stored_size, blob.plain_size, blob.base, blob.hash);
  }
  check_blob_table(header, source.size());
  return header;
}

}  // namespace clpack::sdk
