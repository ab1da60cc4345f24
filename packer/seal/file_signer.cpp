#include <openssl/core_names.h>
#include <openssl/pem.h>

#include <algorithm>

#include "packer/seal/signers.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/openssl.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {
namespace {

struct PassphraseRequest {
  const std::string& key_file;
  const PassphraseSource& source;
  std::optional<sdk::Secret> passphrase{};  // OpenSSL may ask more than once
  std::exception_ptr error{};
};

int give_passphrase(char* buffer, int room, int /*writing*/, void* user) noexcept {
  auto& request = *static_cast<PassphraseRequest*>(user);
  try {
    if (!request.passphrase && !request.error) {
      request.passphrase = request.source.read("the passphrase of " + request.key_file);
    }
  } catch (...) {
    request.error = std::current_exception();
  }
  if (!request.passphrase || request.passphrase->size() > static_cast<size_t>(room)) return -1;
  std::ranges::copy(*request.passphrase, buffer);
  return static_cast<int>(request.passphrase->size());
}

// OpenSSL's name for the key's curve if it is for ECDSA, and else for its type.
std::string algorithm_of(const EVP_PKEY* key) {
  std::array<char, 64> curve{};
  const bool has_curve = EVP_PKEY_is_a(key, "EC") == 1 &&
                         EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr) == 1;
  return has_curve ? curve.data() : EVP_PKEY_get0_type_name(key);
}

sdk::OwnedKey read_signing_key(const SignerSettings& settings, const PassphraseSource& passphrase) {
  const sdk::Secret pem = sdk::read_file(settings.key, sdk::limits::kKeyFileSize);
  const sdk::Owned<BIO, BIO_free> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  PassphraseRequest request{settings.key, passphrase};
  sdk::OwnedKey key(PEM_read_bio_PrivateKey(input.get(), nullptr, give_passphrase, &request));
  if (request.error) std::rethrow_exception(request.error);
  if (!key && request.passphrase) fail("{}: the passphrase is wrong", settings.key);
  if (!key || !sdk::is_one_of(algorithm_of(key.get()), {"ED25519", "prime256v1"})) {
    fail("{}: expected an Ed25519 or P-256 private key in PEM (NAME.sign.pem), but found {}",
         settings.key, key ? "one for " + algorithm_of(key.get()) : "no private key");
  }
  return key;
}

class FileSigner : public Signer {
 public:
  explicit FileSigner(sdk::OwnedKey key) : key_(std::move(key)) {}

  sdk::SignerKey public_key() const override {
    if (is_ecdsa()) {
      EVP_PKEY_set_utf8_string_param(key_.get(), OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
                                     "uncompressed");
    }
    sdk::SignerKey raw(sdk::kP256KeySize);
    size_t size = 0;
    sdk::check_openssl(EVP_PKEY_get_octet_string_param(key_.get(), OSSL_PKEY_PARAM_PUB_KEY,
                                                       raw.data(), raw.size(), &size) == 1,
                       "public key");
    raw.resize(size);
    return raw;
  }

 private:
  bool is_ecdsa() const { return EVP_PKEY_is_a(key_.get(), "EC") == 1; }

  Bytes request_signature(ByteView message) const override {
    const sdk::Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    Bytes signature(static_cast<size_t>(EVP_PKEY_get_size(key_.get())));
    size_t size = signature.size();
    const EVP_MD* digest = is_ecdsa() ? EVP_sha256() : nullptr;
    sdk::check_openssl(
        context && EVP_DigestSignInit(context.get(), nullptr, digest, nullptr, key_.get()) == 1 &&
            EVP_DigestSign(context.get(), signature.data(), &size, message.data(),
                           message.size()) == 1,
        "signing");
    signature.resize(size);
    return signature;
  }

  sdk::OwnedKey key_;
};

}  // namespace

std::unique_ptr<Signer> file_signer(const SignerSettings& settings,
                                    const PassphraseSource& passphrase) {
  return std::make_unique<FileSigner>(read_signing_key(settings, passphrase));
}

}  // namespace clpack::packer
