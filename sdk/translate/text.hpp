// Strings and containers for pieces of the translation, which is as secret as the module.
#pragma once

#include <charconv>
#include <concepts>
#include <string>

#include "sdk/base/text.hpp"
#include "sdk/base/wiped_containers.hpp"
#include "sdk/translate/translate.hpp"

namespace clpack::sdk::translate {

// A short one lies inside its own object, so whatever holds it must be wiped too.
using Text = std::basic_string<char, std::char_traits<char>, WipingAllocator<char>>;

inline void write_part(Text& text, std::string_view part) { text += part; }
inline void write_part(Text& text, char part) { text += part; }
void write_part(Text& text, std::integral auto number) {
  std::array<char, 20> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

// Strings, integers, types and values, one after another.
template <class... Parts>
void write(Text& text, const Parts&... parts) {
  (write_part(text, parts), ...);
}

template <class... Parts>
Text cat(const Parts&... parts) {
  Text text;
  write(text, parts...);
  return text;
}

// Adds to a list with commas.
template <class... Parts>
void write_item(Text& list, const Parts&... parts) {
  write(list, list.empty() ? "" : ",", parts...);
}

template <class... Parts>
[[noreturn]] void unsupported(const Parts&... construct) {
  throw Untranslatable(concat("the module has ", construct..., ", which OpenCL C cannot say"));
}

}  // namespace clpack::sdk::translate
