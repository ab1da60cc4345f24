#include <dlfcn.h>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

void* open_library(const char* name) { return ::dlopen(name, RTLD_LAZY | RTLD_LOCAL); }

void* open_opencl_loader() {
#ifdef __APPLE__
  constexpr std::array kNames = {"/System/Library/Frameworks/OpenCL.framework/OpenCL"};
#else
  constexpr std::array kNames = {"libOpenCL.so.1", "libOpenCL.so"};
#endif
  for (const char* name : kNames) {
    if (void* library = open_library(name)) return library;
  }
  return nullptr;
}

void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

}  // namespace clpack::sdk
