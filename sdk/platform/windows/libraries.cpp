#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {

// No library is sought in the working folder or along PATH, where anyone may have left one.

void* open_library(const char* name) {
  return ::LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

void* open_library_copy(const char* /*name*/) { return nullptr; }

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string pin_library_of(const void* function) {
  const HMODULE holder = pin_module_at(function);
  std::wstring path(32768, L'\0');  // the longest that Windows allows
  const auto room = static_cast<DWORD>(path.size());
  path.resize(holder != nullptr ? ::GetModuleFileNameW(holder, path.data(), room) : 0);
  return to_utf8(path);
}

}  // namespace clpack::sdk
