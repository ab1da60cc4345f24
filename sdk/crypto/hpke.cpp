#include "sdk/crypto/hpke.hpp"

#include <algorithm>

#include "sdk/crypto/openssl.hpp"

namespace clpack::sdk {
namespace {

constexpr std::array<uint8_t, 5> kKemSuite = {'K', 'E', 'M', 0x00, 0x20};
constexpr std::array<uint8_t, 10> kHpkeSuite = {'H', 'P', 'K', 'E', 0x00, 0x20, 0, 1, 0, 2};
constexpr uint8_t kBaseMode = 0;
constexpr uint8_t kPskMode = 1;

Secret labeled_extract(ByteView suite, ByteView salt, std::string_view label, ByteView material) {
  return hkdf_extract(salt, {bytes_of("HPKE-v1"), suite, bytes_of(label), material});
}

Secret labeled_expand(ByteView suite, ByteView key, std::string_view label, ByteView info,
                      uint8_t size) {
  const std::array<uint8_t, 2> big_endian_size = {0, size};
  return hkdf_expand(key, {big_endian_size, bytes_of("HPKE-v1"), suite, bytes_of(label), info},
                     size);
}

struct MessageKey {
  Secret key;
  Nonce nonce{};
};

// ExtractAndExpand (section 4.1), then KeySchedule (5.1), for the first message.
MessageKey schedule_key(ByteView agreed, const PublicKey& encapsulated, const PublicKey& recipient,
                        ByteView info, const PreSharedKey& psk) {
  const Secret shared =
      labeled_expand(kKemSuite, labeled_extract(kKemSuite, {}, "eae_prk", agreed), "shared_secret",
                     join_bytes({encapsulated, recipient}), kKeySize);
  const Bytes context =
      join_bytes({little_endian(psk.key.empty() ? kBaseMode : kPskMode),
                  labeled_extract(kHpkeSuite, {}, "psk_id_hash", bytes_of(psk.id)),
                  labeled_extract(kHpkeSuite, {}, "info_hash", info)});
  const Secret secret = labeled_extract(kHpkeSuite, shared, "secret", psk.key);
  MessageKey message{labeled_expand(kHpkeSuite, secret, "key", context, kKeySize)};
  std::ranges::copy(labeled_expand(kHpkeSuite, secret, "base_nonce", context, sizeof(Nonce)),
                    message.nonce.begin());
  return message;
}

}  // namespace

HpkeKey::HpkeKey(ByteView raw) : raw_(raw) {
  const ErrorQueueGuard guard;
  key_ = OwnedKey(
      EVP_PKEY_new_raw_private_key_ex(crypto_context(), "X25519", nullptr, raw.data(), raw.size()));
  size_t size = public_key_.size();
  check_openssl(key_ && EVP_PKEY_get_raw_public_key(key_.get(), public_key_.data(), &size) == 1,
                "X25519");
}

std::optional<Secret> HpkeKey::agree(const PublicKey& peer) const {
  const ErrorQueueGuard guard;
  const OwnedKey peer_key(EVP_PKEY_new_raw_public_key_ex(crypto_context(), "X25519", nullptr,
                                                         peer.data(), peer.size()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
      EVP_PKEY_CTX_new_from_pkey(crypto_context(), key_.get(), nullptr));
  check_openssl(peer_key && context && EVP_PKEY_derive_init(context.get()) == 1 &&
                    EVP_PKEY_derive_set_peer_ex(context.get(), peer_key.get(), 0) == 1,
                "X25519");
  Secret agreed(kKeySize);
  size_t size = agreed.size();
  // OpenSSL refuses a result of all zeros.
  if (EVP_PKEY_derive(context.get(), agreed.data(), &size) != 1) return std::nullopt;
  return agreed;
}

std::optional<Bytes> hpke_seal(const HpkeKey& ephemeral, const PublicKey& recipient, ByteView info,
                               ByteView plaintext, ByteView associated, const PreSharedKey& psk) {
  const auto agreed = ephemeral.agree(recipient);
  if (!agreed) return std::nullopt;
  const MessageKey message = schedule_key(*agreed, ephemeral.public_key(), recipient, info, psk);
  return join_bytes(
      {ephemeral.public_key(), aead_seal(message.key, message.nonce, plaintext, associated)});
}

std::optional<Secret> hpke_open(const HpkeKey& key, ByteView info, ByteView sealed,
                                ByteView associated, const PreSharedKey& psk) {
  if (sealed.size() < sizeof(PublicKey)) return std::nullopt;
  const auto encapsulated = to_array<sizeof(PublicKey)>(sealed);
  const auto agreed = key.agree(encapsulated);
  if (!agreed) return std::nullopt;
  const MessageKey message = schedule_key(*agreed, encapsulated, key.public_key(), info, psk);
  return aead_open(message.key, message.nonce, Secret(sealed.subspan(sizeof(PublicKey))),
                   associated);
}

}  // namespace clpack::sdk
