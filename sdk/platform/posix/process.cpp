#include "sdk/platform/process.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <new>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif
#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace clpack::sdk {
namespace {

std::vector<std::string> library_paths() {
  std::vector<std::string> paths;
#ifdef __APPLE__
  for (uint32_t i = 0; const char* path = _dyld_get_image_name(i); ++i) paths.emplace_back(path);
#else
  // No exception may pass through the dynamic linker, which holds a lock meanwhile.
  const auto add_path = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    try {
      static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  if (::dl_iterate_phdr(add_path, &paths) != 0) throw std::bad_alloc();
#endif
  return paths;
}

}  // namespace

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names = library_paths();
  for (std::string& name : names) name.erase(0, name.rfind('/') + 1);
  return names;
}

bool is_inside_a_library(const void* address) {
  Dl_info library{};
  return ::dladdr(address, &library) != 0;
}

bool is_exported_like_opencl(const char* symbol) {
  bool is_found = ::dlsym(RTLD_DEFAULT, symbol) != nullptr;
  for (const std::string& path : library_paths()) {
    if (path.find("OpenCL", path.rfind('/') + 1) == std::string::npos) continue;
    void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    is_found = is_found || ::dlsym(library, symbol) != nullptr;
    ::dlclose(library);
  }
  ::dlerror();  // the host must not see our failures
  return is_found;
}

bool has_raised_privileges() {
#ifdef __linux__
  const bool started_raised = ::getauxval(AT_SECURE) != 0;
#else
  const bool started_raised = ::issetugid() != 0;
#endif
  return started_raised || ::getuid() != ::geteuid() || ::getgid() != ::getegid();
}

void stay_loaded() {
  static const char kInThisModule = 0;
  Dl_info module{};
  if (::dladdr(&kInThisModule, &module) == 0) return;
  // It fails for the main program, which stays anyway. The host must not see that error.
  if (::dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) ::dlerror();
}

void in_each_fork(void (*work)()) {
  if (::pthread_atfork(nullptr, nullptr, work) != 0) throw std::bad_alloc();
}

}  // namespace clpack::sdk
