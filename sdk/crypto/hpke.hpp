// RFC 9180 in base mode, single shot: DHKEM(X25519, HKDF-SHA256), HKDF-SHA256, AES-256-GCM.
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

  // Nothing if `peer` has low order.
  std::optional<Secret> agree(const PublicKey& peer) const;

 private:
  Secret raw_;
  std::shared_ptr<evp_pkey_st> key_;
  PublicKey public_key_{};
};

// The encapsulated key, then the ciphertext. `ephemeral` must be fresh. Nothing if `recipient` has
// low order.
std::optional<Bytes> hpke_seal(const HpkeKey& ephemeral, const PublicKey& recipient, ByteView info,
                               ByteView plaintext, ByteView associated = {});

std::optional<Secret> hpke_open(const HpkeKey& key, ByteView info, ByteView sealed,
                                ByteView associated = {});

}  // namespace clpack::sdk
