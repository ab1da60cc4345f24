// The few calls of PKCS #11 that signing needs.
#pragma once

#include <p11-kit/p11-kit.h>

#include "packer/model/error.hpp"
#include "packer/seal/token_uri.hpp"

namespace clpack::packer {

struct TokenSlot {
  std::shared_ptr<CK_FUNCTION_LIST> module;  // the library; finalized with its last owner
  CK_SLOT_ID id = 0;
  CK_TOKEN_INFO info{};
};

// Exactly one token must match, so that a PIN is never tried on one token after another.
TokenSlot find_token(const TokenUri& uri);

// A read-only session. Closing it logs the user out.
class TokenSession {
 public:
  explicit TokenSession(TokenSlot slot);
  TokenSession(const TokenSession&) = delete;
  TokenSession& operator=(const TokenSession&) = delete;
  ~TokenSession();

  const CK_TOKEN_INFO& info() const { return slot_.info; }
  bool has_flag(CK_FLAGS flag) const { return (slot_.info.flags & flag) != 0; }
  std::string name() const;  // "token 'acme'"

  // A token with a keypad of its own asks there, and `pin` is then empty.
  void log_in(CK_USER_TYPE user, ByteView pin) const;

  // At most two objects, which is enough to tell whether exactly one matches.
  std::vector<CK_OBJECT_HANDLE> find_objects(std::vector<CK_ATTRIBUTE> wanted) const;

  // Empty if the object has no such attribute.
  Bytes read_attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type) const;

  // A key with CKA_ALWAYS_AUTHENTICATE needs a log-in between the two calls.
  void begin_signing(CK_OBJECT_HANDLE key, CK_MECHANISM_TYPE type) const;
  Bytes finish_signing(Bytes message) const;

 private:
  void check(CK_RV result, std::string_view action) const;

  TokenSlot slot_;
  CK_SESSION_HANDLE session_ = 0;
};

}  // namespace clpack::packer
