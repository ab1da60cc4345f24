#include "sdk/platform/process.hpp"

#include "sdk/platform/windows/security.hpp"

// After windows.h, which it needs.
#include <psapi.h>

#include <algorithm>

namespace clpack::sdk {

namespace {

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules;
  for (DWORD needed = sizeof(HMODULE); needed > modules.size() * sizeof(HMODULE);) {
    modules.resize(needed / sizeof(HMODULE));
    if (!::K32EnumProcessModules(::GetCurrentProcess(), modules.data(), needed, &needed)) {
      fail(CLPACK_ERROR_IO, "cannot list the process's libraries");
    }
  }
  return modules;
}

}  // namespace

bool is_inside_a_library(const void* address) {
  MEMORY_BASIC_INFORMATION region{};
  return ::VirtualQuery(address, &region, sizeof region) != 0 && region.Type == MEM_IMAGE;
}

bool is_exported_like_opencl(const char* symbol) {
  return std::ranges::any_of(loaded_modules(), [&](HMODULE module) {
    return ::GetProcAddress(module, symbol) != nullptr;
  });
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  for (const HMODULE module : loaded_modules()) {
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

void stay_loaded() {
  static const char kInThisModule = 0;
  pin_module_at(&kInThisModule);
}

void in_each_fork(void (* /*work*/)()) {}

}  // namespace clpack::sdk
