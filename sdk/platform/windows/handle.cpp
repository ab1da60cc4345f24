#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {

void fail_io(std::string_view action, const Path& path) {
  const DWORD error = ::GetLastError();
  // std::system_category would give it in the local code page.
  std::array<wchar_t, 512> buffer{};
  const DWORD length =
      ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error,
                       0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  std::wstring cause(buffer.data(), length);
  cause.erase(cause.find_last_not_of(L" .\r\n") + 1);
  fail(CLPACK_ERROR_IO, "cannot ", action, ' ', to_utf8(path), ": ", to_utf8(cause), " (", error,
       ')');
}

std::wstring system_path(const Path& path) {
  constexpr size_t kLongestPlain = MAX_PATH - 13;  // a folder must leave room for an 8.3 name
  std::error_code error;
  const std::wstring full = std::filesystem::absolute(path, error).make_preferred().native();
  if (error || full.size() <= kLongestPlain || full.starts_with(LR"(\\?\)")) return path.native();
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

Handle::Handle(const Path& path, DWORD access, DWORD sharing, DWORD creation, DWORD flags,
               SECURITY_ATTRIBUTES* security)
    : handle_(::CreateFileW(system_path(path).c_str(), access, sharing, security, creation, flags,
                            nullptr)) {}

}  // namespace clpack::sdk
