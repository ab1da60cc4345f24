#include "sdk/platform/process.hpp"

#include "sdk/platform/windows/security.hpp"

// After windows.h, which it needs.
#include <psapi.h>

#include <cstdlib>

namespace clpack::sdk {

std::string environment_variable(const std::string& name) {
  const std::wstring key = path_from_utf8(name);
  std::wstring value;
  for (;;) {
    const DWORD length =
        ::GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size()));
    const bool fitted = length == 0 || length < value.size();
    value.resize(length);
    if (fitted) return to_utf8(value);
  }
}

// Each C runtime copies the process's environment when it starts, and getenv reads that copy.
void set_environment_variable(const std::string& name, const std::string& value) {
  const std::wstring key = path_from_utf8(name);
  const std::wstring text = path_from_utf8(value);
  using Put = decltype(&_wputenv_s);
  for (const wchar_t* runtime : {L"ucrtbase.dll", L"ucrtbased.dll", L"msvcrt.dll"}) {
    const HMODULE module = ::GetModuleHandleW(runtime);
    if (module == nullptr) continue;
    if (const auto put = reinterpret_cast<Put>(find_symbol(module, "_wputenv_s"))) {
      put(key.c_str(), text.c_str());
    }
  }
  if (!::SetEnvironmentVariableW(key.c_str(), text.c_str())) throw std::bad_alloc();
}

std::vector<std::string> loaded_libraries() {
  std::vector<HMODULE> modules;
  for (DWORD needed = sizeof(HMODULE); needed > modules.size() * sizeof(HMODULE);) {
    modules.resize(needed / sizeof(HMODULE));
    if (!::K32EnumProcessModules(::GetCurrentProcess(), modules.data(), needed, &needed)) {
      fail(CLPACK_ERROR_IO, "cannot list the process's libraries");
    }
  }
  std::vector<std::string> names;
  for (const HMODULE module : modules) {
    std::array<wchar_t, MAX_PATH> name{};
    const DWORD length =
        ::K32GetModuleBaseNameW(::GetCurrentProcess(), module, name.data(), MAX_PATH);
    std::string text = to_utf8(std::wstring(name.data(), length));
    for (char& letter : text) {
      if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    names.push_back(std::move(text));
  }
  return names;
}

// Without User Account Control, all of an administrator's processes have the same rights.
bool has_raised_privileges() {
  TOKEN_ELEVATION_TYPE type{};
  return !read_token(TokenElevationType, &type, sizeof type) || type == TokenElevationTypeFull;
}

}  // namespace clpack::sdk
