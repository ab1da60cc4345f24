// RFC 9180 in base and PSK mode, single shot: DHKEM(X25519, HKDF-SHA256), HKDF-SHA256 and
// AES-256-GCM.
#pragma once

#include "sdk/crypto/primitives.hpp"

struct evp_pkey_st;

namespace clpack::sdk {

// An X25519 private key.
class HpkeKey {
 public:
  explicit HpkeKey(ByteView raw);

  const PublicKey& public_key() const { return public_key_; }
  ByteView raw() const { return raw_; }

  // The X25519 shared secret. Nothing if `peer` is a point of low order.
  std::optional<Secret> agree(const PublicKey& peer) const;

 private:
  Secret raw_;
  std::shared_ptr<evp_pkey_st> key_;
  PublicKey public_key_{};
};

// An empty one selects base mode.
struct PreSharedKey {
  Secret key{};
  std::string_view id{};
};

// Returns the encapsulated key followed by the ciphertext, or nothing if `recipient` has low order.
// `ephemeral` must be a new random key.
std::optional<Bytes> hpke_seal(const HpkeKey& ephemeral, const PublicKey& recipient, ByteView info,
                               ByteView plaintext, ByteView associated = {},
                               const PreSharedKey& psk = {});

std::optional<Secret> hpke_open(const HpkeKey& key, ByteView info, ByteView sealed,
                                ByteView associated = {}, const PreSharedKey& psk = {});

}  // namespace clpack::sdk
