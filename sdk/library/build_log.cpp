#include "sdk/library/build_log.hpp"

#include <array>

#include "sdk/base/text.hpp"
#include "sdk/spirv/library_names.hpp"

namespace clpack::sdk::library {
namespace {

// Drivers put the severity before the place or after it. The lines that follow a message quote
// code.
bool starts_message(std::string_view line) {
  return std::ranges::any_of(std::array{"error: ", "warning: ", "note: "}, [&](const char* kind) {
    return line.starts_with(kind) || contains(line, concat(": ", kind)) ||
           contains(line, concat("fatal ", kind));
  });
}

}  // namespace

std::string callers_log(std::string_view log) {
  std::string kept;
  bool is_ours = false;
  bool has_our_error = false;
  while (!log.empty()) {
    const std::string_view line = take_line(log);
    const size_t place = line.find(kDeclarationsFile);
    const bool names_ours = contains(line, kTranslationFile) || place != std::string_view::npos;
    if (names_ours || starts_message(line)) is_ours = names_ours;
    if (contains(line, spirv::kPrivateNameStart) || contains(line, spirv::kEntryPointStart)) {
      is_ours = true;
      has_our_error = has_our_error || contains(line, "error");
    } else if (!is_ours) {
      kept += concat(line, '\n');
    } else if (place != std::string_view::npos && contains(line, "error: ")) {
      const size_t message = line.find(' ', place + kDeclarationsFile.size());
      kept +=
          concat(line.substr(0, place),
                 "a library's declarations:", line.substr(std::min(message, line.size())), '\n');
    } else if (names_ours && contains(line, "error: ")) {
      has_our_error = true;
    }
  }
  return has_our_error ? kept + "error: the compiler refuses a part of a library\n" : kept;
}

}  // namespace clpack::sdk::library
