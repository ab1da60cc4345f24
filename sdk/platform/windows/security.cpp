#include "sdk/platform/windows/security.hpp"

#include <aclapi.h>
#include <sddl.h>

namespace clpack::sdk {
namespace {

std::shared_ptr<void> freed_locally(void* memory) {
  return {memory, [](void* held) { ::LocalFree(held); }};
}

std::wstring sid_text(PSID sid) {
  wchar_t* text = nullptr;
  if (!::ConvertSidToStringSidW(sid, &text)) return {};
  const auto held = freed_locally(text);
  return text;
}

std::wstring this_user() {
  struct {
    TOKEN_USER token;
    std::array<uint8_t, SECURITY_MAX_SID_SIZE> room_for_sid;
  } user{};
  if (!read_token(TokenUser, &user, sizeof user))
    fail(CLPACK_ERROR_IO, "cannot tell who the user is");
  return sid_text(user.token.User.Sid);
}

bool is_the_system(PSID sid) {
  constexpr std::wstring_view kServices = L"S-1-5-80-";  // TrustedInstaller is one
  return ::IsWellKnownSid(sid, WinLocalSystemSid) ||
         ::IsWellKnownSid(sid, WinBuiltinAdministratorsSid) || sid_text(sid).starts_with(kServices);
}

bool admits_others(ACL* list, const std::wstring& user) {
  if (list == nullptr) return true;  // no list admits everyone
  for (DWORD i = 0; i < list->AceCount; ++i) {
    void* found = nullptr;
    if (!::GetAce(list, i, &found)) return true;
    auto* entry = static_cast<ACCESS_ALLOWED_ACE*>(found);
    if (entry->Header.AceType == ACCESS_DENIED_ACE_TYPE) continue;
    if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE) return true;
    if (sid_text(&entry->SidStart) != user && !is_the_system(&entry->SidStart)) return true;
  }
  return false;
}

}  // namespace

bool read_token(TOKEN_INFORMATION_CLASS kind, void* into, DWORD size) {
  HANDLE token = nullptr;
  if (!::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  const bool read = ::GetTokenInformation(token, kind, into, size, &size) != 0;
  ::CloseHandle(token);
  return read;
}

OwnerOnly::OwnerOnly() {
  // Owned by the user, with a list that takes nothing from the parent and gives the user all.
  const std::wstring user = this_user();
  const std::wstring text = L"O:" + user + L"D:P(A;OICI;FA;;;" + user + L")";
  attributes_.nLength = sizeof attributes_;
  if (!::ConvertStringSecurityDescriptorToSecurityDescriptorW(
          text.c_str(), SDDL_REVISION_1, &attributes_.lpSecurityDescriptor, nullptr)) {
    fail(CLPACK_ERROR_IO, "cannot make an access list for this user");
  }
  descriptor_ = freed_locally(attributes_.lpSecurityDescriptor);
}

Ownership ownership_of(const Handle& file) {
  PSID owner = nullptr;
  ACL* list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (!file || ::GetSecurityInfo(file.get(), SE_FILE_OBJECT,
                                 OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                                 nullptr, &list, nullptr, &descriptor) != ERROR_SUCCESS) {
    return {};
  }
  const auto held = freed_locally(descriptor);
  if (owner == nullptr) return {};
  const std::wstring user = this_user();
  return {sid_text(owner) == user, is_the_system(owner), admits_others(list, user)};
}

}  // namespace clpack::sdk
