#include "sdk/platform/environment.hpp"

#include <cstdlib>
#include <cwchar>

#include "sdk/platform/windows/handle.hpp"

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

std::vector<std::string> environment_entries() {
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> block(
      ::GetEnvironmentStringsW(), ::FreeEnvironmentStringsW);
  if (!block) throw std::bad_alloc();
  std::vector<std::string> entries;
  for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    entries.push_back(to_utf8(entry));
  }
  return entries;
}

void change_environment(const EnvironmentChanges& changes) {
  for (const auto& [name, value] : changes) {
    const std::wstring key = path_from_utf8(name);
    const std::wstring text = path_from_utf8(value.value_or(""));
    if (!::SetEnvironmentVariableW(key.c_str(), value ? text.c_str() : nullptr) && value) {
      throw std::bad_alloc();
    }
  }
}

void change_c_runtimes(const EnvironmentChanges& changes) {
  EnvironmentChanges in_process;
  for (const auto& [name, value] : changes) {
    const std::string now = environment_variable(name);
    in_process[name] = now.empty() ? std::nullopt : std::optional(now);
  }
  for (const wchar_t* runtime : {L"ucrtbase.dll", L"ucrtbased.dll", L"msvcrt.dll"}) {
    const HMODULE module = ::GetModuleHandleW(runtime);
    decltype(&_wputenv_s) put = nullptr;
    if (module == nullptr || !find_function(module, "_wputenv_s", put)) continue;
    for (const auto& [name, value] : changes) {
      // An empty value removes the variable.
      put(path_from_utf8(name).c_str(), path_from_utf8(value.value_or("")).c_str());
    }
  }
  // A runtime passes each change on to the process.
  change_environment(in_process);
}

bool drivers_share_environment() {
  return find_symbol(::GetModuleHandleW(L"ntdll.dll"), "wine_get_version") == nullptr;
}

}  // namespace clpack::sdk
