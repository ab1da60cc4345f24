#include "packer/cli/embedded_pack.hpp"

#include <fmt/format.h>

namespace clpack::packer {
namespace {

// The bytes are in the source itself, so no build system or compiler cache can miss a change.
constexpr std::string_view kPackInC = R"(
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif
static const char clpack_bytes[] ={bytes};

#ifdef __cplusplus
extern "C"
#endif
clpack_status {function}(const clpack_keys* keys, const clpack_open_options* options, clpack_pack** pack);

/* Like clpack_open_file. Null `keys` means the embedded ones, which are wiped again at once. */
clpack_status {function}(const clpack_keys* keys, const clpack_open_options* options, clpack_pack** pack) {{
  clpack_keys* embedded = NULL;
  clpack_status status = keys ? CLPACK_OK : {function}_keys(&embedded);
  if (pack) *pack = NULL;
  if (status == CLPACK_OK) {{
    status = clpack_open_memory(clpack_bytes, sizeof clpack_bytes - 1, keys ? keys : embedded, options, pack);
  }}
  clpack_keys_destroy(embedded);
  return status;
}}
)";

constexpr std::string_view kDropInInC = R"(
static clpack_status clpack_open_for_drop_in(clpack_pack** pack);
#define CLPACK_DROP_IN_PACKS clpack_open_for_drop_in
#define CLPACK_DROP_IN_NAMES "{function}"
#include <clpack/drop_in.h>

static clpack_status clpack_open_for_drop_in(clpack_pack** pack) {{
  static clpack_open_options options;
  options.struct_size = sizeof options;
  options.flags = CLPACK_DROP_IN_FLAGS;
  return {function}(NULL, &options, pack);
}}
)";

constexpr std::string_view kPackInPython = R"(

from typing import Any  # noqa: E402

_PACK = ({bytes}
)


def {function}(**options: Any) -> clpack.Pack:
    """It takes the keyword arguments of clpack.open."""
    with {function}_keys() as keys:
        return clpack.open(_PACK, keys, **options)
)";

// String literals that C and Python both read. Compilers take far longer over a list of numbers.
std::string string_literals(sdk::ByteView bytes, std::string_view opening_quote) {
  constexpr size_t kBytesInLine = 1000;
  std::string text;
  text.reserve(3 * bytes.size());
  for (size_t start = 0; start < bytes.size(); start += kBytesInLine) {
    text.append("\n    ").append(opening_quote);
    for (const uint8_t byte : bytes.subspan(start, std::min(kBytesInLine, bytes.size() - start))) {
      if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
        text += static_cast<char>(byte);
        continue;
      }
      text += '\\';
      for (const unsigned shift : {6U, 3U, 0U})
        text += static_cast<char>('0' + (byte >> shift & 7U));
    }
    text += '"';
  }
  return text;
}

}  // namespace

std::string pack_as_c(sdk::ByteView pack, std::string_view function, bool drop_in) {
  const auto name = fmt::arg("function", function);
  std::string source =
      fmt::format(fmt::runtime(kPackInC), fmt::arg("bytes", string_literals(pack, "\"")), name);
  if (drop_in) source += fmt::format(fmt::runtime(kDropInInC), name);
  return source;
}

std::string pack_as_python(sdk::ByteView pack, std::string_view function) {
  return fmt::format(fmt::runtime(kPackInPython), fmt::arg("bytes", string_literals(pack, "b\"")),
                     fmt::arg("function", function));
}

}  // namespace clpack::packer
