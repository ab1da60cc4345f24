// A signing key in a PKCS #11 token. The key never leaves the token.
#include <p11-kit/uri.h>

#include <algorithm>
#include <future>
#include <thread>

#include "packer/seal/signers.hpp"
#include "packer/seal/token.hpp"

namespace clpack::packer {
namespace {

// A token locks itself after a few wrong PINs, so this refuses a try that cannot succeed, and
// leaves the last try to a person. The PIN is empty if the token needs none from us.
sdk::Secret read_pin(const TokenSession& token, const PassphraseSource& source) {
  if (!token.has_flag(CKF_LOGIN_REQUIRED)) return {};
  const std::string what = "the PIN of " + token.name();
  if (token.has_flag(CKF_USER_PIN_LOCKED)) fail("{} is locked; unlock it with its own tool", what);
  if (token.has_flag(CKF_PROTECTED_AUTHENTICATION_PATH)) return {};

  const bool is_last_try = token.has_flag(CKF_USER_PIN_FINAL_TRY);
  if (is_last_try && !source.is_prompt()) {
    fail(
        "one more wrong PIN would lock {}, so none was tried; log in once by hand, as by signing "
        "on a terminal without --passphrase-file or --passphrase-env",
        token.name());
  }
  sdk::Secret pin = source.read(is_last_try ? what + " (the last try before it locks)" : what);
  // A CI system gives an empty variable for a secret that the job may not see.
  if (pin.empty() && token.info().ulMinPinLen > 0) fail("{} is empty, so it was not tried", what);
  if (std::ranges::count(pin, 0) != 0) {
    fail("{} holds a NUL, so it was not tried; save its file as UTF-8", what);
  }
  return pin;
}

// The URI's private key, and what is needed to use it.
class TokenKey {
 public:
  explicit TokenKey(TokenUri uri) : uri_(std::move(uri)), token_(find_token(uri_)) {}

  const TokenSession& token() const { return token_; }

  // Logs in and finds the key. Returns its public key, if the token holds that too.
  std::optional<sdk::SignerKey> unlock(sdk::Secret pin) {
    const bool logs_in = token_.has_flag(CKF_LOGIN_REQUIRED);
    if (logs_in) token_.log_in(CKU_USER, pin);
    find_private_key();
    // Otherwise the PIN is wiped now, and not held for as long as the compilers run.
    if (logs_in && token_.read_attribute(key_, CKA_ALWAYS_AUTHENTICATE) == Bytes{CK_TRUE}) {
      pin_for_each_use_ = std::move(pin);
    }
    return read_public_key();
  }

  // ECDSA gets the digest, since many tokens have no mechanism that hashes too.
  Bytes sign(const Bytes& message) const {
    const bool is_ecdsa = type_ == CKK_EC;
    token_.begin_signing(key_, is_ecdsa ? CKM_ECDSA : CKM_EDDSA);
    if (pin_for_each_use_) token_.log_in(CKU_CONTEXT_SPECIFIC, *pin_for_each_use_);
    Bytes signature =
        token_.finish_signing(is_ecdsa ? sdk::join_bytes({sdk::sha256(message)}) : message);
    if (!is_ecdsa && signature.size() != sizeof(sdk::Signature)) fail_other_curve();
    return signature;
  }

 private:
  // PKCS #11 has one key type for Ed25519 and Ed448, and one for all curves of ECDSA.
  [[noreturn]] void fail_other_curve() const {
    fail("the key in {} is not an Ed25519 key or a P-256 key", token_.name());
  }

  std::vector<CK_OBJECT_HANDLE> find_keys(CK_OBJECT_CLASS kind,
                                          std::vector<CK_ATTRIBUTE> names) const {
    CK_KEY_TYPE type = type_;
    names.push_back({CKA_CLASS, &kind, sizeof kind});
    names.push_back({CKA_KEY_TYPE, &type, sizeof type});
    return token_.find_objects(std::move(names));
  }

  // If the URI matches keys of both types, it means the Ed25519 key.
  void find_private_key() {
    std::vector<CK_ATTRIBUTE> names;
    for (const CK_ATTRIBUTE_TYPE type : {CKA_ID, CKA_LABEL}) {
      if (const auto* given = p11_kit_uri_get_attribute(uri_.get(), type)) names.push_back(*given);
    }
    auto found = find_keys(CKO_PRIVATE_KEY, names);
    if (found.empty()) {
      type_ = CKK_EC;
      found = find_keys(CKO_PRIVATE_KEY, names);
    }
    if (found.size() != 1) {
      fail("{} has {} that matches the URI; name one with object= or id=", token_.name(),
           found.empty() ? "no Ed25519 private key, and no P-256 one,"
                         : "more than one private key");
    }
    key_ = found.front();
    const Bytes p256_oid = {0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07};
    if (type_ == CKK_EC && token_.read_attribute(key_, CKA_EC_PARAMS) != p256_oid) {
      fail_other_curve();
    }
  }

  // The two keys of a pair share their id. Their labels differ on some tokens, and on others the
  // label is all that tells one pair from the next.
  std::optional<sdk::SignerKey> read_public_key() const {
    Bytes id = token_.read_attribute(key_, CKA_ID);
    Bytes label = token_.read_attribute(key_, CKA_LABEL);
    const CK_ATTRIBUTE same_id{CKA_ID, id.data(), id.size()};
    auto found = find_keys(CKO_PUBLIC_KEY, {same_id, {CKA_LABEL, label.data(), label.size()}});
    if (found.empty() && !id.empty()) found = find_keys(CKO_PUBLIC_KEY, {same_id});
    const Bytes point = found.size() == 1 ? token_.read_attribute(found[0], CKA_EC_POINT) : Bytes();
    if (point.empty()) return std::nullopt;

    // Tokens give the point either bare or as a DER octet string.
    constexpr uint8_t kOctetString = 4;
    const size_t size = type_ == CKK_EC ? sdk::kP256KeySize : sdk::kKeySize;
    const bool is_wrapped =
        point.size() == size + 2 && point[0] == kOctetString && point[1] == size;
    if (!is_wrapped && point.size() != size) fail_other_curve();
    return sdk::join_bytes({ByteView(point).last(size)});
  }

  TokenUri uri_;
  TokenSession token_;
  CK_KEY_TYPE type_ = CKK_EC_EDWARDS;
  CK_OBJECT_HANDLE key_ = 0;
  std::optional<sdk::Secret> pin_for_each_use_;
};

// A call into a PKCS #11 library cannot be interrupted, so `work` runs on a thread that is
// abandoned at the timeout. It must therefore own all that it uses.
template <class Work>
auto within_timeout(std::chrono::seconds timeout, Work work) {
  std::packaged_task<std::invoke_result_t<Work&>()> task(std::move(work));
  auto result = task.get_future();
  std::thread thread(std::move(task));
  if (result.wait_for(timeout) == std::future_status::timeout) {
    thread.detach();
    fail("the token gave no answer in {} s (see --sign-timeout)", timeout.count());
  }
  thread.join();
  return result.get();
}

class TokenSigner : public Signer {
 public:
  TokenSigner(const SignerSettings& settings, const PassphraseSource& pin_source)
      : timeout_(settings.timeout),
        key_(within_timeout(timeout_, [uri = parse_token_uri(settings.key)] {
          return std::make_shared<TokenKey>(uri);
        })) {
    const auto held =
        within_timeout(timeout_, [key = key_, pin = read_pin(key_->token(), pin_source)]() mutable {
          return key->unlock(std::move(pin));
        });
    if (!held && settings.public_key.empty()) {
      fail("{} does not hold exactly one public key for the private key; give it with --signer",
           key_->token().name());
    }
    public_key_ = held ? *held : stated_public_key(settings);
  }

  sdk::SignerKey public_key() const override { return public_key_; }

 private:
  Bytes request_signature(ByteView message) const override {
    return within_timeout(timeout_, [key = key_, copy = Bytes(message.begin(), message.end())] {
      return key->sign(copy);
    });
  }

  std::chrono::seconds timeout_;
  std::shared_ptr<TokenKey> key_;
  sdk::SignerKey public_key_;
};

}  // namespace

std::unique_ptr<Signer> token_signer(const SignerSettings& settings, const PassphraseSource& pin) {
  return std::make_unique<TokenSigner>(settings, pin);
}

}  // namespace clpack::packer
