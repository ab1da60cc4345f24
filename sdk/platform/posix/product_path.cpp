#include "sdk/platform/product_path.hpp"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include <array>
#include <climits>
#include <cstdlib>

namespace clpack::sdk {
namespace {

// Empty if the address is in no executable or library.
Path module_at(const void* address) {
  Dl_info holder{};
#ifdef __GLIBC__
  // For an executable, dladdr gives only the name that it was started by.
  link_map* map = nullptr;
  if (::dladdr1(address, &holder, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0) return {};
  if (*map->l_name == '\0') return "/proc/self/exe";
  // A library's name may be relative to a working folder that has changed. Its origin is not.
  std::array<char, PATH_MAX> origin{};
  if (::dlinfo(map, RTLD_DI_ORIGIN, origin.data()) != 0) return {};
  return origin.data() / Path(map->l_name).filename();
#else
  return ::dladdr(address, &holder) != 0 ? holder.dli_fname : "";
#endif
}

}  // namespace

Path product_path(std::string_view path, const void* anchor) {
  const char* home = std::getenv("HOME");
  if (path.starts_with("~/") && home != nullptr) return Path(home) / path.substr(2);
  std::error_code error;
  return std::filesystem::canonical(module_at(anchor), error).parent_path() / path;
}

}  // namespace clpack::sdk
