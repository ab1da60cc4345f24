#include "sdk/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace clpack::sdk {
namespace {

// Takes the next run of digits off the front of `text`; 0 when there is none.
uint64_t take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  uint64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(result.ptr - text.data()));
  return result.ec == std::errc::result_out_of_range ? UINT64_MAX : number;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

bool version_at_least(std::string_view version, std::string_view least) {
  while (!least.empty()) {
    const uint64_t have = take_number(version);
    const uint64_t need = take_number(least);
    if (have != need) return have > need;
  }
  return true;
}

}  // namespace clpack::sdk
