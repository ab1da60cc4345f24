#pragma once

#include "sdk/base/text.hpp"

namespace clpack::sdk {

// The flag whose value has the options that one object of a link alone has: -object-1 for the
// first.
constexpr std::string_view kObjectFlag = "-object-";

inline std::string object_flag(size_t position) { return concat(kObjectFlag, position + 1); }

}  // namespace clpack::sdk
