// Source that holds a pack. It follows that of the keys, whose function is `function` + "_keys".
#pragma once

#include <string>

#include "sdk/base/bytes.hpp"

namespace clpack::packer {

std::string pack_as_c(sdk::ByteView pack, std::string_view function, bool drop_in);
std::string pack_as_python(sdk::ByteView pack, std::string_view function);

}  // namespace clpack::packer
