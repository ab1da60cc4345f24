#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {
namespace {

// It is never sought in the working folder or along PATH, where anyone may have left one.
void* open_real_loader(const Path& name) {
  void* library = ::LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const bool is_bundle =
      library != nullptr && find_symbol(library, "clpack_bundle_version") != nullptr;
  return is_bundle ? nullptr : library;
}

}  // namespace

void* open_opencl_loader() {
  if (void* loader = open_real_loader(L"OpenCL.dll")) return loader;
  // Once a bundle is loaded, only a full path leads to another DLL of its name.
  std::wstring system(MAX_PATH, L'\0');
  system.resize(::GetSystemDirectoryW(system.data(), MAX_PATH));
  return open_real_loader(Path(system) / L"OpenCL.dll");
}

}  // namespace clpack::sdk
