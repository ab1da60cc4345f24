#include "sdk/crypto/signature.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>

#include <algorithm>

#include "sdk/crypto/openssl.hpp"

namespace clpack::sdk {
namespace {

constexpr Digest kHalfOrderOfP256 = {
    0x7f, 0xff, 0xff, 0xff, 0x80, 0x00, 0x00, 0x00, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
    0xde, 0x73, 0x7d, 0x56, 0xd3, 0x8b, 0xcf, 0x42, 0x79, 0xdc, 0xe5, 0x61, 0x7e, 0x31, 0x92, 0xa8};

bool openssl_verifies(const OwnedKey& key, const char* digest, ByteView message,
                      ByteView signature) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  check_openssl(key && context &&
                    EVP_DigestVerifyInit_ex(context.get(), nullptr, digest, crypto_context(),
                                            nullptr, key.get(), nullptr) == 1,
                "signature check");
  return EVP_DigestVerify(context.get(), signature.data(), signature.size(), message.data(),
                          message.size()) == 1;
}

// Null if the point is not on the curve.
OwnedKey p256_key(SignerKey point) {
  std::string curve = "P-256";
  std::array parameters = {
      OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, curve.data(), 0),
      OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size()),
      OSSL_PARAM_construct_end()};
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
      EVP_PKEY_CTX_new_from_name(crypto_context(), "EC", nullptr));
  check_openssl(context && EVP_PKEY_fromdata_init(context.get()) == 1, "P-256");
  EVP_PKEY* key = nullptr;
  EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.data());
  return OwnedKey(key);
}

Bytes ecdsa_der(ByteView r, ByteView s) {
  const auto number = [](ByteView bytes) {
    return Owned<BIGNUM, BN_free>(BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), nullptr));
  };
  const Owned<ECDSA_SIG, ECDSA_SIG_free> pair(ECDSA_SIG_new());
  auto first = number(r);
  auto second = number(s);
  check_openssl(
      pair && first && second && ECDSA_SIG_set0(pair.get(), first.release(), second.release()) == 1,
      "ECDSA");
  constexpr size_t kLongestDer = 72;
  Bytes der(kLongestDer);
  uint8_t* end = der.data();
  check_openssl(i2d_ECDSA_SIG(pair.get(), &end) > 0, "ECDSA");
  der.resize(static_cast<size_t>(end - der.data()));
  return der;
}

}  // namespace

bool verify_signature(const SignerKey& key, ByteView message, const Signature& signature) {
  const ErrorQueueGuard guard;
  if (!is_p256(key)) {
    const OwnedKey signer(EVP_PKEY_new_raw_public_key_ex(crypto_context(), "ED25519", nullptr,
                                                         key.data(), key.size()));
    return openssl_verifies(signer, nullptr, message, signature);
  }
  const ByteView r = ByteView(signature).first(sizeof(Digest));
  const ByteView s = ByteView(signature).last(sizeof(Digest));
  if (std::ranges::lexicographical_compare(kHalfOrderOfP256, s)) return false;
  const OwnedKey signer = p256_key(key);
  return signer && openssl_verifies(signer, "SHA256", message, ecdsa_der(r, s));
}

}  // namespace clpack::sdk
