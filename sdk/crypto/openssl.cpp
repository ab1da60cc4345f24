#include "sdk/crypto/openssl.hpp"

#include <openssl/provider.h>

#include "sdk/base/failure.hpp"

namespace clpack::sdk {

namespace {

struct CryptoLibrary {
  OSSL_LIB_CTX* context;
  OSSL_PROVIDER* provider;
};

// Never freed: OpenSSL's own exit handler may run before ours.
const CryptoLibrary& crypto_library() {
  static const CryptoLibrary library = [] {
    Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> context(OSSL_LIB_CTX_new());
    OSSL_PROVIDER* provider = context ? OSSL_PROVIDER_load(context.get(), "default") : nullptr;
    check_openssl(provider != nullptr, "OSSL_PROVIDER_load");
    return CryptoLibrary{context.release(), provider};
  }();
  return library;
}

}  // namespace

OSSL_LIB_CTX* crypto_context() { return crypto_library().context; }
const OSSL_PROVIDER* crypto_provider() { return crypto_library().provider; }

void check_openssl(bool succeeded, const char* call) {
  if (succeeded) return;
  if (ERR_GET_REASON(ERR_peek_last_error()) == ERR_R_MALLOC_FAILURE) throw std::bad_alloc();
  fail(CLPACK_ERROR_INTERNAL, "OpenSSL's ", call, " failed");
}

}  // namespace clpack::sdk
