// Ed25519, and ECDSA on P-256 with SHA-256. The trusted key decides which applies, and never the
// signed file.
#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

// 32 bytes of Ed25519, or an uncompressed point of P-256.
using SignerKey = Bytes;
constexpr size_t kP256KeySize = 65;

// For ECDSA, r and then s, each in 32 big-endian bytes.
using Signature = std::array<uint8_t, 64>;

inline bool is_p256(const SignerKey& key) { return key.size() == kP256KeySize; }

// Anyone can turn an ECDSA signature into a second valid one, by negating s. Only the one with the
// lower s is accepted, so that a signed file cannot be changed at all.
bool verify_signature(const SignerKey& key, ByteView message, const Signature& signature);

}  // namespace clpack::sdk
