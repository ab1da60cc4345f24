#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {

// Neither looks in the working folder or along PATH, where anyone may have left a library.

void* open_library(const char* name) {
  return ::LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

void* open_opencl_loader() {
  return ::LoadLibraryExW(L"OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), name));
}

}  // namespace clpack::sdk
