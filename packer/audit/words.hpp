// Identifiers as words: how they are spelled, and how likely a compiler is to use them itself.
#pragma once

#include <string_view>
#include <vector>

namespace clpack::packer::audit {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_name_character(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || c == '_';
}

// Calls `visit` with each longest run of letters, digits and underscores.
template <class Visit>
void for_each_name(std::string_view text, const Visit& visit) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const start = at;
    while (at != end && is_name_character(*at)) ++at;
    if (at == start) {
      ++at;
    } else {
      visit(std::string_view(start, at));
    }
  }
}

// The source names in an Itanium-mangled one: "_Z6helperP5Point" has "helper" and "Point".
// Nothing if it is not mangled.
std::vector<std::string_view> mangled_names(std::string_view name);

enum class Rarity : uint8_t {
  language,  // all of its words are OpenCL C's: get_image_width, local_size, float4
  everyday,  // all of its words are short, or usual in compilers' output: printf_buffer, entry
  rare,
};

// Words end at anything but a letter, and where a capital follows a small letter.
Rarity rarity_of(std::string_view text);

}  // namespace clpack::packer::audit
