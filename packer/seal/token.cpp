#include "packer/seal/token.hpp"

#include <p11-kit/uri.h>

#include <cstdlib>

#include "sdk/crypto/openssl.hpp"

namespace clpack::packer {
namespace {

using TokenModule = std::shared_ptr<CK_FUNCTION_LIST>;

std::string_view last_p11_kit_message() {
  const char* message = p11_kit_message();
  return message != nullptr ? message : "p11-kit gave no reason";
}

TokenModule load_token_module(const char* path) {
  sdk::Owned<CK_FUNCTION_LIST, p11_kit_module_release> loaded(p11_kit_module_load(path, 0));
  if (!loaded) fail("cannot load the PKCS #11 module {}: {}", path, last_p11_kit_message());
  if (const CK_RV result = p11_kit_module_initialize(loaded.get()); result != CKR_OK) {
    fail("cannot start the PKCS #11 module {}: {}", path, p11_kit_strerror(result));
  }
  return {loaded.release(), [](CK_FUNCTION_LIST* module) {
            p11_kit_module_finalize(module);
            p11_kit_module_release(module);
          }};
}

// The module at the URI's module-path, or else every module that p11-kit is configured with.
std::vector<TokenModule> load_token_modules(P11KitUri* uri) {
  p11_kit_be_quiet();
  if (const char* path = p11_kit_uri_get_module_path(uri)) return {load_token_module(path)};
  CK_FUNCTION_LIST** list = p11_kit_modules_load_and_initialize(0);
  if (list == nullptr) fail("cannot load the PKCS #11 modules: {}", last_p11_kit_message());
  const std::shared_ptr<CK_FUNCTION_LIST*> owner(list, p11_kit_modules_finalize_and_release);
  std::vector<TokenModule> modules;
  for (; *list != nullptr; ++list) modules.emplace_back(owner, *list);
  return modules;
}

bool module_matches(P11KitUri* uri, CK_FUNCTION_LIST* module) {
  CK_INFO info{};
  if (module->C_GetInfo(&info) != CKR_OK || p11_kit_uri_match_module_info(uri, &info) == 0) {
    return false;
  }
  const char* wanted = p11_kit_uri_get_module_name(uri);
  if (wanted == nullptr || p11_kit_uri_get_module_path(uri) != nullptr) return true;
  const sdk::Owned<char, std::free> name(p11_kit_module_get_name(module));
  return name && std::string_view(name.get()) == wanted;
}

std::vector<CK_SLOT_ID> slots_with_a_token(CK_FUNCTION_LIST* module) {
  CK_ULONG count = 0;
  if (module->C_GetSlotList(CK_TRUE, nullptr, &count) != CKR_OK || count == 0) return {};
  std::vector<CK_SLOT_ID> slots(count);
  if (module->C_GetSlotList(CK_TRUE, slots.data(), &count) != CKR_OK) return {};
  slots.resize(count);
  return slots;
}

bool slot_matches(P11KitUri* uri, CK_FUNCTION_LIST* module, CK_SLOT_ID slot) {
  constexpr auto kAnySlot = static_cast<CK_SLOT_ID>(-1);
  const CK_SLOT_ID wanted = p11_kit_uri_get_slot_id(uri);
  CK_SLOT_INFO info{};
  return (wanted == kAnySlot || wanted == slot) && module->C_GetSlotInfo(slot, &info) == CKR_OK &&
         p11_kit_uri_match_slot_info(uri, &info) != 0;
}

}  // namespace

TokenSlot find_token(const TokenUri& uri) {
  std::vector<TokenSlot> matching;
  for (const TokenModule& module : load_token_modules(uri.get())) {
    if (!module_matches(uri.get(), module.get())) continue;
    for (const CK_SLOT_ID id : slots_with_a_token(module.get())) {
      TokenSlot slot{module, id};
      if (slot_matches(uri.get(), module.get(), id) &&
          module->C_GetTokenInfo(id, &slot.info) == CKR_OK &&
          (slot.info.flags & CKF_TOKEN_INITIALIZED) != 0 &&
          p11_kit_uri_match_token_info(uri.get(), &slot.info) != 0) {
        matching.push_back(slot);
      }
    }
  }
  if (matching.size() != 1) {
    fail(
        "{} tokens match the pkcs11: URI; name one with token= or serial=, and its library with "
        "?module-path=",
        matching.size());
  }
  return matching.front();
}

TokenSession::TokenSession(TokenSlot slot) : slot_(std::move(slot)) {
  check(slot_.module->C_OpenSession(slot_.id, CKF_SERIAL_SESSION, nullptr, nullptr, &session_),
        "open a session");
}

TokenSession::~TokenSession() { slot_.module->C_CloseSession(session_); }

std::string TokenSession::name() const {
  const size_t size = p11_kit_space_strlen(slot_.info.label, sizeof slot_.info.label);
  return fmt::format("token '{}'", sdk::text_of({slot_.info.label, size}));
}

void TokenSession::log_in(CK_USER_TYPE user, ByteView pin) const {
  sdk::Secret copy(pin);  // C_Login takes no const pointer
  uint8_t* const data = has_flag(CKF_PROTECTED_AUTHENTICATION_PATH) ? nullptr : copy.data();
  const CK_RV result = slot_.module->C_Login(session_, user, data, copy.size());
  // Some libraries share one log-in among all the processes that use a token.
  if (result != CKR_USER_ALREADY_LOGGED_IN) check(result, "log in");
}

std::vector<CK_OBJECT_HANDLE> TokenSession::find_objects(std::vector<CK_ATTRIBUTE> wanted) const {
  check(slot_.module->C_FindObjectsInit(session_, wanted.data(), wanted.size()), "search");
  std::vector<CK_OBJECT_HANDLE> found;
  // A call may give fewer objects than there are. Only a count of 0 means that none is left.
  while (found.size() < 2) {
    CK_OBJECT_HANDLE object = 0;
    CK_ULONG count = 0;
    check(slot_.module->C_FindObjects(session_, &object, 1, &count), "search");
    if (count == 0) break;
    found.push_back(object);
  }
  check(slot_.module->C_FindObjectsFinal(session_), "search");
  return found;
}

Bytes TokenSession::read_attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type) const {
  CK_ATTRIBUTE attribute{type, nullptr, 0};
  if (slot_.module->C_GetAttributeValue(session_, object, &attribute, 1) != CKR_OK ||
      attribute.ulValueLen == 0 || attribute.ulValueLen == CK_UNAVAILABLE_INFORMATION) {
    return {};
  }
  Bytes value(attribute.ulValueLen);
  attribute.pValue = value.data();
  check(slot_.module->C_GetAttributeValue(session_, object, &attribute, 1), "describe a key");
  value.resize(attribute.ulValueLen);
  return value;
}

void TokenSession::begin_signing(CK_OBJECT_HANDLE key, CK_MECHANISM_TYPE type) const {
  CK_MECHANISM mechanism{type, nullptr, 0};
  check(slot_.module->C_SignInit(session_, &mechanism, key),
        type == CKM_ECDSA ? "sign with ECDSA" : "sign with Ed25519");
}

Bytes TokenSession::finish_signing(Bytes message) const {
  constexpr size_t kEd448SignatureSize = 114;  // the longest that EdDSA or P-256 gives
  Bytes signature(kEd448SignatureSize);
  CK_ULONG size = signature.size();
  check(slot_.module->C_Sign(session_, message.data(), message.size(), signature.data(), &size),
        "sign");
  signature.resize(size);
  return signature;
}

void TokenSession::check(CK_RV result, std::string_view action) const {
  if (result != CKR_OK) fail("{} could not {}: {}", name(), action, p11_kit_strerror(result));
}

}  // namespace clpack::packer
