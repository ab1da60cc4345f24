// Base64 with the standard alphabet and padding (RFC 4648, section 4).
#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

// Without spaces, tabs and line ends.
Secret without_white_space(std::string_view text);

std::string to_base64(ByteView bytes);

// White space is skipped. Empty if the rest is not base64.
Secret from_base64(std::string_view text);

}  // namespace clpack::sdk
