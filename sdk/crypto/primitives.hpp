// OpenSSL's primitives, in a library context of our own. They leave the host's error queue as it
// was, and throw only when OpenSSL itself fails.
#pragma once

#include <initializer_list>
#include <optional>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

constexpr size_t kKeySize = 32;
constexpr size_t kTagSize = 16;

using PublicKey = std::array<uint8_t, 32>;
using Nonce = std::array<uint8_t, 12>;
using Parts = std::initializer_list<ByteView>;

// False once the host has shut OpenSSL down.
bool crypto_is_usable();

void fill_random(MutableBytes bytes);
Secret random_key();

Digest sha256(ByteView bytes);

// SHA-256 over fields that each carry their length, so that no two lists hash alike.
class FieldHash {
 public:
  explicit FieldHash(std::string_view purpose) { add(purpose); }
  FieldHash& add(ByteView field);
  FieldHash& add(std::string_view field) { return add(bytes_of(field)); }
  FieldHash& add(uint64_t field) { return add(little_endian(field)); }
  Digest finish() const { return state_; }

 private:
  Digest state_{};
};

// RFC 5869 with SHA-256. Parts are joined. `size` is at most 32.
Secret hkdf_extract(ByteView salt, Parts key_material);
Secret hkdf_expand(ByteView key, Parts info, size_t size = kKeySize);

// AES-256-GCM, with the 16-byte tag after the ciphertext.
Bytes aead_seal(ByteView key, const Nonce& nonce, ByteView plaintext, ByteView associated = {});

// Decrypts in place. Nothing is given back unless the tag holds.
std::optional<Secret> aead_open(ByteView key, const Nonce& nonce, Secret sealed,
                                ByteView associated = {});

}  // namespace clpack::sdk
