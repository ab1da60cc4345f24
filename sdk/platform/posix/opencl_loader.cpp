// Finds the real OpenCL loader. A bundle has taken its name, so then the name alone will not do.
#include <dlfcn.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "sdk/base/failure.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

// Null unless `name` opens a real loader. The host must not see our failures in dlerror().
void* open_real_loader(const std::string& name, int flags = 0) {
  void* library = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
  const bool is_real = library != nullptr && find_symbol(library, "clGetPlatformIDs") != nullptr &&
                       find_symbol(library, "clpack_bundle_version") == nullptr;
  ::dlerror();
  return is_real ? library : nullptr;
}

#ifdef __GLIBC__

constexpr std::string_view kLoaderName = "libOpenCL.so.1";

// The executable's run paths, LD_LIBRARY_PATH and the system's folders.
std::vector<std::string> loaders_on_search_path() {
  void* executable = ::dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  if (::dlinfo(executable, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> search(sizes.dls_size / sizeof sizes + 1, sizes);
  if (::dlinfo(executable, RTLD_DI_SERINFO, search.data()) != 0) return {};
  std::vector<std::string> paths;
  for (const Dl_serpath& folder : std::span(&search[0].dls_serpath[0], sizes.dls_cnt)) {
    paths.push_back(concat(folder.dls_name, '/', kLoaderName));
  }
  return paths;
}

// CUDA, ROCm and oneAPI add their own folders to ldconfig's cache, for which glibc has no query.
// Each of its paths is a C string.
std::vector<std::string> loaders_in_linker_cache() try {
  constexpr uint64_t kLargestCache = 64 << 20;
  const Secret cache = read_file("/etc/ld.so.cache", kLargestCache);
  const std::string ending = concat('/', kLoaderName);
  std::vector<std::string> paths;
  for (const std::string_view text : split(text_of(cache), {"\0", 1})) {
    if (text.starts_with('/') && text.ends_with(ending)) paths.emplace_back(text);
  }
  return paths;
} catch (const Failure&) {
  return {};
}

void* open_loader_behind_bundle() {
  for (const auto list : {loaders_on_search_path, loaders_in_linker_cache}) {
    for (const std::string& path : list()) {
      if (void* loader = open_real_loader(path)) return loader;
    }
  }
  return nullptr;
}

#endif

}  // namespace

#ifdef __APPLE__

// An application may use an ICD loader, whose objects Apple's framework does not know. The
// framework may be in the process as well, as that loader's driver or for another framework.
void* open_opencl_loader() {
  for (uint32_t i = 0; const char* path = _dyld_get_image_name(i); ++i) {
    if (!Path(path).filename().native().starts_with("libOpenCL")) continue;
    if (void* loader = open_real_loader(path, RTLD_NOLOAD)) return loader;
  }
  return open_real_loader("/System/Library/Frameworks/OpenCL.framework/OpenCL");
}

#else

void* open_opencl_loader() {
  if (void* loader = open_real_loader("libOpenCL.so.1", RTLD_NOLOAD)) return loader;
  // An application may bring a loader under another name, as PyOpenCL's wheels do.
  for (const std::string& name : loaded_libraries()) {
    if (!name.starts_with("libOpenCL")) continue;
    if (void* loader = open_real_loader(name, RTLD_NOLOAD)) return loader;
  }
  if (void* loader = open_real_loader("libOpenCL.so.1")) return loader;
#ifdef __GLIBC__
  if (void* loader = open_loader_behind_bundle()) return loader;
#endif
  return open_real_loader("libOpenCL.so");
}

#endif

}  // namespace clpack::sdk
