#pragma once

#include <clpack/clpack.h>

#include <string_view>

namespace clpack::sdk {

[[noreturn]] void fail_rule(const char* rule, clpack_status status, std::string_view problem);

// Enforces one rule of docs/format.md. `problem` says what is wrong if it does not hold.
inline void require(bool holds, const char* rule, std::string_view problem,
                    clpack_status status = CLPACK_ERROR_DAMAGED) {
  if (!holds) fail_rule(rule, status, problem);
}

}  // namespace clpack::sdk
