#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include "packer/seal/signers.hpp"
#include "packer/seal/token_uri.hpp"
#include "sdk/crypto/key_file.hpp"
#include "sdk/crypto/openssl.hpp"

namespace clpack::packer {
namespace {

constexpr int kScalarSize = sizeof(sdk::Signature) / 2;
using Number = sdk::Owned<BIGNUM, BN_free>;

// The form that a reader accepts, which has the lower of s and its negation.
sdk::Signature with_low_s(const BIGNUM* r, const BIGNUM* s) {
  const sdk::Owned<EC_GROUP, EC_GROUP_free> curve(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1));
  const Number negated(BN_new());
  sdk::check_openssl(r != nullptr && s != nullptr && curve && negated &&
                         BN_sub(negated.get(), EC_GROUP_get0_order(curve.get()), s) == 1,
                     "ECDSA");
  // A number that is too long leaves zeros, which do not verify.
  sdk::Signature signature{};
  BN_bn2binpad(r, signature.data(), kScalarSize);
  BN_bn2binpad(BN_cmp(s, negated.get()) < 0 ? s : negated.get(), &signature[kScalarSize],
               kScalarSize);
  return signature;
}

// DER may have 64 bytes too, so an answer can have two readings.
std::vector<sdk::Signature> readings_of(ByteView answer, const sdk::SignerKey& key) {
  const bool has_raw_size = answer.size() == sizeof(sdk::Signature);
  std::vector<sdk::Signature> readings;
  if (!sdk::is_p256(key)) {
    if (has_raw_size) readings.push_back(sdk::to_array<sizeof(sdk::Signature)>(answer));
    return readings;
  }
  if (has_raw_size) {
    const Number r(BN_bin2bn(answer.data(), kScalarSize, nullptr));
    const Number s(BN_bin2bn(&answer[kScalarSize], kScalarSize, nullptr));
    readings.push_back(with_low_s(r.get(), s.get()));
  }
  const uint8_t* next = answer.data();
  const sdk::Owned<ECDSA_SIG, ECDSA_SIG_free> der(
      d2i_ECDSA_SIG(nullptr, &next, static_cast<long>(answer.size())));
  if (der) readings.push_back(with_low_s(ECDSA_SIG_get0_r(der.get()), ECDSA_SIG_get0_s(der.get())));
  return readings;
}

}  // namespace

sdk::Signature Signer::sign(ByteView message) const {
  const sdk::SignerKey key = public_key();
  const Bytes answer = request_signature(message);
  const std::vector<sdk::Signature> readings = readings_of(answer, key);
  if (readings.empty()) {
    fail("the signer gave {} bytes, not a 64-byte {}; nothing was written", answer.size(),
         sdk::is_p256(key) ? "P-256 signature or its DER" : "Ed25519 signature");
  }
  for (const sdk::Signature& signature : readings) {
    if (sdk::verify_signature(key, message, signature)) return signature;
  }
  fail("the signer's signature does not verify under its public key; nothing was written");
}

sdk::SignerKey stated_public_key(const SignerSettings& settings) {
  return sdk::join_bytes({sdk::read_key(sdk::KeyKind::kSigner, settings.public_key)});
}

std::unique_ptr<Signer> open_signer(const SignerSettings& settings) {
  const PassphraseSource passphrase(settings);
  if (!settings.command.empty()) return command_signer(settings, passphrase);
  auto signer = is_token_uri(settings.key) ? token_signer(settings, passphrase)
                                           : file_signer(settings, passphrase);
  if (!settings.public_key.empty() && signer->public_key() != stated_public_key(settings)) {
    fail("{} is not the public key of the signing key", settings.public_key.string());
  }
  return signer;
}

}  // namespace clpack::packer
