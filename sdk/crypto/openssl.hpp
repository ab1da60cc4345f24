// What the files that call OpenSSL share.
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>

#include <memory>

namespace clpack::sdk {

// Our own library context, so that the host's providers and configuration do not matter.
OSSL_LIB_CTX* crypto_context();
const OSSL_PROVIDER* crypto_provider();  // OpenSSL's default one, in that context

// Drops the errors that OpenSSL queues while it lives, and keeps the host's.
class ErrorQueueGuard {
 public:
  ErrorQueueGuard() { ERR_set_mark(); }
  ErrorQueueGuard(const ErrorQueueGuard&) = delete;
  ErrorQueueGuard& operator=(const ErrorQueueGuard&) = delete;
  ~ErrorQueueGuard() { ERR_pop_to_mark(); }
};

// For calls that good input cannot make fail.
void check_openssl(bool succeeded, const char* call);

template <auto Free>
struct FreeWith {
  template <class T>
  void operator()(T* object) const {
    Free(object);
  }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

using OwnedKey = Owned<EVP_PKEY, EVP_PKEY_free>;

}  // namespace clpack::sdk
