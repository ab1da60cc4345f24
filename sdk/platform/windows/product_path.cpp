#include "sdk/platform/product_path.hpp"

#include "sdk/platform/environment.hpp"

namespace clpack::sdk {

Path product_path(std::string_view path, const void* anchor) {
  if (!path.starts_with("~/")) {
    return path_from_utf8(pin_library_of(anchor)).parent_path() / path_from_utf8(path);
  }
  return path_from_utf8(environment_variable("USERPROFILE")) / path_from_utf8(path.substr(2));
}

}  // namespace clpack::sdk
