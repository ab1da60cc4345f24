#pragma once

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// A path that a vendor wrote into a product. One that starts with "~/" is in the user's home
// folder. Another relative one starts at the executable or library that holds the address `anchor`.
Path product_path(std::string_view path, const void* anchor);

}  // namespace clpack::sdk
