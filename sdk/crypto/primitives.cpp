#include "sdk/crypto/primitives.hpp"

#include <openssl/core_names.h>
#include <openssl/rand.h>

#include "sdk/base/failure.hpp"
#include "sdk/crypto/openssl.hpp"

namespace clpack::sdk {
namespace {

using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

Digest sha256_of(Parts parts) {
  const ErrorQueueGuard guard;
  const DigestContext context(EVP_MD_CTX_new());
  bool ok =
      context && EVP_DigestInit_ex2(context.get(), fetched<EVP_MD_fetch>("SHA256"), nullptr) == 1;
  for (const ByteView part : parts) {
    ok = ok && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  }
  Digest digest{};
  check_openssl(ok && EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1, "SHA-256");
  return digest;
}

// HKDF is built from HMAC here, because OpenSSL's HKDF frees its salt without wiping it, and HPKE
// uses a secret as the salt.
Secret hmac_sha256(ByteView key, Parts parts, ByteView last = {}) {
  const ErrorQueueGuard guard;
  std::string digest_name = "SHA256";
  const std::array parameters = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest_name.data(), 0),
      OSSL_PARAM_construct_end()};
  const Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> context(
      EVP_MAC_CTX_new(fetched<EVP_MAC_fetch>("HMAC")));
  bool ok = context && EVP_MAC_init(context.get(), key.data(), key.size(), parameters.data()) == 1;
  for (const ByteView part : parts) {
    ok = ok && EVP_MAC_update(context.get(), part.data(), part.size()) == 1;
  }
  ok = ok && EVP_MAC_update(context.get(), last.data(), last.size()) == 1;
  Secret mac(kKeySize);
  size_t written = 0;
  check_openssl(ok && EVP_MAC_final(context.get(), mac.data(), &written, mac.size()) == 1, "HMAC");
  return mac;
}

}  // namespace

bool crypto_is_usable() { return OPENSSL_init_crypto(0, nullptr) == 1; }

void fill_random(MutableBytes bytes) {
  const ErrorQueueGuard guard;
  check_openssl(RAND_priv_bytes_ex(crypto_context(), bytes.data(), bytes.size(), 256) == 1,
                "random generator");
}

Secret random_key() {
  Secret key(kKeySize);
  fill_random(key);
  return key;
}

Digest sha256(ByteView bytes) { return sha256_of({bytes}); }

FieldHash& FieldHash::add(ByteView field) {
  state_ = sha256_of({state_, little_endian(uint64_t{field.size()}), field});
  return *this;
}

Secret hkdf_extract(ByteView salt, Parts key_material) {
  constexpr Digest kNoSalt{};
  return hmac_sha256(salt.empty() ? kNoSalt : salt, key_material);
}

Secret hkdf_expand(ByteView key, Parts info, size_t size) {
  if (size > kKeySize) fail(CLPACK_ERROR_INTERNAL, "HKDF was asked for more than one block");
  Secret block = hmac_sha256(key, info, little_endian(uint8_t{1}));
  block.truncate(size);
  return block;
}

}  // namespace clpack::sdk
