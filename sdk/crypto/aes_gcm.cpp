// AES-256-GCM through the provider's own interface, provider-cipher(7). EVP_CIPHER_fetch would
// first set up all of its 130 ciphers, which is a fifth of the time that opening a pack takes.
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/provider.h>

#include "sdk/crypto/openssl.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::sdk {
namespace {

const OSSL_DISPATCH* find_gcm() {
  int no_cache = 0;
  const OSSL_ALGORITHM* cipher =
      OSSL_PROVIDER_query_operation(crypto_provider(), OSSL_OP_CIPHER, &no_cache);
  for (; cipher != nullptr && cipher->algorithm_names != nullptr; ++cipher) {
    if (std::string_view(cipher->algorithm_names).starts_with("AES-256-GCM:")) break;
  }
  check_openssl(cipher != nullptr && cipher->algorithm_names != nullptr, "search for AES-256-GCM");
  return cipher->implementation;
}

const OSSL_DISPATCH* gcm_function(int id) {
  static const OSSL_DISPATCH* const functions = find_gcm();
  const OSSL_DISPATCH* function = functions;
  while (function->function_id != 0 && function->function_id != id) ++function;
  check_openssl(function->function_id == id, "search for AES-256-GCM");
  return function;
}

// One message. Freeing the context wipes its key.
class GcmMessage {
 public:
  GcmMessage(OSSL_FUNC_cipher_encrypt_init_fn* start, ByteView key, const Nonce& nonce,
             ByteView associated)
      : context_(nullptr, OSSL_FUNC_cipher_freectx(gcm_function(OSSL_FUNC_CIPHER_FREECTX))) {
    context_.reset(OSSL_FUNC_cipher_newctx(gcm_function(OSSL_FUNC_CIPHER_NEWCTX))(
        OSSL_PROVIDER_get0_provider_ctx(crypto_provider())));
    if (!context_) throw std::bad_alloc();
    check_openssl(key.size() == kKeySize && start(context_.get(), key.data(), key.size(),
                                                  nonce.data(), nonce.size(), nullptr) == 1,
                  "AES-GCM");
    feed(associated, nullptr);
  }

  // With no `output`, the input is associated data.
  void feed(ByteView input, uint8_t* output) const {
    if (input.empty()) return;
    const auto update = OSSL_FUNC_cipher_update(gcm_function(OSSL_FUNC_CIPHER_UPDATE));
    size_t written = 0;
    check_openssl(
        update(context_.get(), output, &written, input.size(), input.data(), input.size()) == 1,
        "AES-GCM");
  }

  void write_tag(uint8_t* tag) const {
    const auto get = OSSL_FUNC_cipher_get_ctx_params(gcm_function(OSSL_FUNC_CIPHER_GET_CTX_PARAMS));
    check_openssl(finish() && get(context_.get(), tag_parameter(tag).data()) == 1, "AES-GCM");
  }

  bool has_tag(uint8_t* tag) const {
    const auto set = OSSL_FUNC_cipher_set_ctx_params(gcm_function(OSSL_FUNC_CIPHER_SET_CTX_PARAMS));
    check_openssl(set(context_.get(), tag_parameter(tag).data()) == 1, "AES-GCM");
    return finish();
  }

 private:
  static std::array<OSSL_PARAM, 2> tag_parameter(uint8_t* tag) {
    return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, kTagSize),
            OSSL_PARAM_construct_end()};
  }

  bool finish() const {
    const auto final_step = OSSL_FUNC_cipher_final(gcm_function(OSSL_FUNC_CIPHER_FINAL));
    size_t written = 0;
    return final_step(context_.get(), nullptr, &written, 0) == 1;
  }

  std::unique_ptr<void, OSSL_FUNC_cipher_freectx_fn*> context_;
};

}  // namespace

Bytes aead_seal(ByteView key, const Nonce& nonce, ByteView plaintext, ByteView associated) {
  const ErrorQueueGuard guard;
  const GcmMessage message(
      OSSL_FUNC_cipher_encrypt_init(gcm_function(OSSL_FUNC_CIPHER_ENCRYPT_INIT)), key, nonce,
      associated);
  Bytes sealed(plaintext.size() + kTagSize);
  message.feed(plaintext, sealed.data());
  message.write_tag(sealed.data() + plaintext.size());
  return sealed;
}

std::optional<Secret> aead_open(ByteView key, const Nonce& nonce, Secret sealed,
                                ByteView associated) {
  if (sealed.size() < kTagSize) return std::nullopt;
  const ErrorQueueGuard guard;
  const GcmMessage message(
      OSSL_FUNC_cipher_decrypt_init(gcm_function(OSSL_FUNC_CIPHER_DECRYPT_INIT)), key, nonce,
      associated);
  const size_t size = sealed.size() - kTagSize;
  message.feed({sealed.data(), size}, sealed.data());
  if (!message.has_tag(sealed.data() + size)) return std::nullopt;
  sealed.truncate(size);
  return sealed;
}

}  // namespace clpack::sdk
