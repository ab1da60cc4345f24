#pragma once

#include "sdk/crypto/primitives.hpp"
#include "sdk/crypto/signature.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

enum class KeyKind { kSigner, kProductKey, kRecipient };  // .sign.pub, .product.pem, .product.pub

// The raw bytes of a key in PEM or DER. CLPACK_ERROR_BAD_KEY says what it is instead.
Secret parse_key(KeyKind kind, ByteView data);
Secret read_key(KeyKind kind, const Path& path);

inline PublicKey to_public_key(ByteView raw) { return to_array<kKeySize>(raw); }

inline PublicKey read_public_key(KeyKind kind, const Path& path) {
  return to_public_key(read_key(kind, path));
}

// The hash by which a pack or a license names a public key.
Digest key_id(ByteView raw);

}  // namespace clpack::sdk
