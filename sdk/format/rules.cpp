#include "sdk/format/rules.hpp"

#include "sdk/base/failure.hpp"

namespace clpack::sdk {

void fail_rule(const char* rule, clpack_status status, std::string_view problem) {
  const char* kind = "";
  if (status == CLPACK_ERROR_DAMAGED) kind = "the pack is damaged: ";
  if (status == CLPACK_ERROR_LIMIT) kind = "the pack is past a limit: ";
  if (status == CLPACK_ERROR_UNSUPPORTED) kind = "the pack needs a newer clpack: ";
  fail(status, kind, problem, " (rule ", rule, ")");
}

}  // namespace clpack::sdk
