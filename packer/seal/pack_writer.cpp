#include "packer/seal/pack_writer.hpp"

#include <algorithm>

#include "sdk/base/limits.hpp"
#include "sdk/format/compression.hpp"

namespace clpack::packer {
namespace {

constexpr int kIndexLevel = 9;

std::vector<sdk::Recipient> wrap_for(const std::vector<sdk::PublicKey>& keys,
                                     const sdk::PackLabel& label, ByteView pack_key) {
  std::vector<sdk::Recipient> recipients;
  for (const sdk::PublicKey& key : keys) {
    const Digest id = sdk::key_id(key);
    if (std::ranges::count(recipients, id, &sdk::Recipient::id) > 0) continue;
    const auto wrapped = sdk::hpke_seal(sdk::HpkeKey(sdk::random_key()), key,
                                        sdk::wrapping_info(label.product, label.release), pack_key);
    if (!wrapped) fail("a recipient's key has low order: anyone could decrypt a pack made for it");
    recipients.push_back({id, sdk::to_array<sizeof(sdk::Recipient::wrapped)>(*wrapped)});
  }
  return recipients;
}

Bytes header_bytes(const sdk::Header& header) {
  Bytes bytes;
  bytes.reserve(header.size());
  const auto put = [&](std::initializer_list<ByteView> fields) {
    for (const ByteView field : fields) bytes.insert(bytes.end(), field.begin(), field.end());
  };
  using sdk::little_endian;
  put({sdk::kMagic, little_endian(header.label.format),
       little_endian(static_cast<uint32_t>(header.size())), header.signer_id, header.commitment,
       little_endian(header.label.release), little_endian(header.label.interface_number),
       little_endian(header.label.development ? sdk::kDevelopmentFlag : 0U),
       little_endian(static_cast<uint32_t>(header.blobs.size())),
       little_endian(static_cast<uint16_t>(header.recipients.size())),
       little_endian(static_cast<uint16_t>(header.label.product.size())),
       sdk::bytes_of(header.label.product)});
  for (const sdk::Recipient& recipient : header.recipients) put({recipient.id, recipient.wrapped});
  for (const sdk::BlobRecord& blob : header.blobs) {
    put({little_endian(blob.offset), little_endian(blob.stored_size),
         little_endian(blob.plain_size), little_endian(blob.base), blob.hash});
  }
  return bytes;
}

}  // namespace

PackWriter::PackWriter(const sdk::PackLabel& label, const Destination& destination, ByteView index,
                       size_t payload_count)
    : signer_(*destination.signer),
      pack_key_(sdk::random_key()),
      output_(destination.output, sdk::OutputFile::Access::kEveryone) {
  if (destination.recipients.empty() || destination.recipients.size() > sdk::limits::kRecipients) {
    fail("a pack has 1 to {} recipients, not {}", sdk::limits::kRecipients,
         destination.recipients.size());
  }
  if (label.product.empty() || label.product.size() > sdk::limits::kProductName ||
      !sdk::is_printable(label.product)) {
    fail("a product's name has 1 to {} bytes and no control character", sdk::limits::kProductName);
  }
  // A merge keeps the bases of payloads, so a pack can have more payloads than entries.
  if (payload_count > sdk::limits::kEntries) {
    fail("the pack would have {} payloads; the limit is {}", payload_count, sdk::limits::kEntries);
  }
  header_.label = label;
  header_.signer_id = sdk::key_id(signer_.public_key());
  header_.commitment = sdk::key_commitment(pack_key_);
  header_.recipients = wrap_for(destination.recipients, label, pack_key_);
  header_.blobs.resize(payload_count + 1);
  add(sdk::compress(index, kIndexLevel), index.size(), 0);
}

void PackWriter::add(ByteView frame, uint64_t plain_size, uint32_t base) {
  const Bytes stored = sdk::aead_seal(sdk::blob_key(pack_key_, next_blob_), sdk::Nonce{}, frame);
  header_.blobs.at(next_blob_++) = {next_offset_, static_cast<uint32_t>(stored.size()),
                                    static_cast<uint32_t>(plain_size), base, sdk::sha256(stored)};
  const uint64_t start = header_.blobs_start() + next_offset_;
  if (start + stored.size() > sdk::limits::kPackSize) fail("the pack would be over 64 GiB");
  output_.write_at(start, stored);
  next_offset_ += stored.size();
}

uint64_t PackWriter::finish() {
  const Bytes header = header_bytes(header_);
  const sdk::Signature signature = signer_.sign(sdk::signed_message(header));
  output_.write_at(0, header);
  output_.write_at(header.size(), signature);
  output_.commit(sdk::OutputFile::Existing::kReplace, sdk::OutputFile::Flush::kToDisk);
  return header_.blobs_start() + next_offset_;
}

}  // namespace clpack::packer
