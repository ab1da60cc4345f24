#include "sdk/format/pack_reader.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/format/compression.hpp"
#include "sdk/format/rules.hpp"

namespace clpack::sdk {
namespace {

template <class Unwrap>
std::optional<UnwrappedKey> first_unwrapped(const Header& header, Unwrap unwrap) {
  clpack_wrapped_key wrapped{};
  wrapped.release = header.label.release;
  header.label.product.copy(wrapped.product, sizeof wrapped.product - 1);
  for (const Recipient& recipient : header.recipients) {
    std::ranges::copy(recipient.id, wrapped.recipient_id);
    std::ranges::copy(recipient.wrapped, wrapped.wrapped);
    if (auto key = unwrap(wrapped)) return key;
  }
  return std::nullopt;
}

std::optional<UnwrappedKey> unwrap_by_license(const Header& header, const KeyRing& keys,
                                              std::vector<std::string>& unread) {
  std::vector<Digest> recipients(header.recipients.size());
  std::ranges::transform(header.recipients, recipients.begin(), &Recipient::id);
  const std::optional<HpkeKey> key = keys.licensed_key(recipients, header.label.release, &unread);
  if (!key) return std::nullopt;
  return first_unwrapped(header, [&](const auto& wrapped) { return unwrap_with(*key, wrapped); });
}

UnwrappedKey unwrap_pack_key(const Header& header, const KeyRing& keys) {
  auto key = first_unwrapped(header, [&](const auto& wrapped) { return keys.unwrap(wrapped); });
  std::vector<std::string> unread_licenses;
  if (!key) key = unwrap_by_license(header, keys, unread_licenses);
  if (key) {
    require(key_commitment(key->pack_key) == header.commitment, "K3",
            "its key does not match its commitment");
    return std::move(*key);
  }
  key = first_unwrapped(header, [&](const auto& wrapped) { return keys.ask_providers(wrapped); });
  if (!key && !unread_licenses.empty()) fail(CLPACK_ERROR_LICENSE, join(unread_licenses, "; "));
  require(key.has_value(), "K1",
          keys.takes_licenses() ? "there is no license for this pack"
                                : "the pack was not made for this product key",
          CLPACK_ERROR_WRONG_KEY);
  require(key_commitment(key->pack_key) == header.commitment, "K3",
          "the key provider gave a key that is not this pack's", CLPACK_ERROR_KEY_PROVIDER);
  return std::move(*key);
}

}  // namespace

Digest key_commitment(ByteView pack_key) {
  return to_array<sizeof(Digest)>(hkdf_expand(pack_key, {bytes_of("clpack/1 commitment")}));
}

Secret blob_key(ByteView pack_key, uint32_t blob) {
  return hkdf_expand(pack_key, {bytes_of("clpack/1 blob"), little_endian(blob)});
}

SignedPack::SignedPack(PackSource source, const KeyRing& keys)
    : source_(std::move(source)), header_(read_header(source_, keys)) {}

Secret SignedPack::read_stored(uint32_t blob) const {
  const BlobRecord& record = header_.blobs.at(blob);
  Secret stored(record.stored_size);
  source_.copy(header_.blobs_start() + record.offset, stored);
  require(sha256(stored) == record.hash, "B1", "a blob does not match its signed hash");
  return stored;
}

void SignedPack::verify_blobs() const {
  for (uint32_t blob = 0; blob < header_.blobs.size(); ++blob) read_stored(blob);
}

PackReader::PackReader(SignedPack pack, const KeyRing& keys)
    : pack_(std::move(pack)),
      key_(unwrap_pack_key(pack_.header(), keys)),
      index_(std::make_shared<Index>(read_payload(0), pack_.header())) {}

Secret PackReader::read_compressed(uint32_t blob) const {
  auto frame = aead_open(blob_key(key_.pack_key, blob), Nonce{}, pack_.read_stored(blob));
  require(frame.has_value(), "B2", "a blob does not decrypt");
  return std::move(*frame);
}

Secret PackReader::read_payload(uint32_t blob) const {
  const auto expand = [&](uint32_t which, ByteView base) {
    return decompress(read_compressed(which), header().blobs[which].plain_size, base);
  };
  const uint32_t base = header().blobs.at(blob).base;
  return expand(blob, base != 0 ? expand(base, {}) : Secret());
}

}  // namespace clpack::sdk
