#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace clpack::sdk {

inline void append_to(std::string& text, std::string_view part) { text += part; }
inline void append_to(std::string& text, char part) { text += part; }
void append_to(std::string& text, std::integral auto part) { text += std::to_string(part); }

// Strings and integers, one after another.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_to(text, parts), ...);
  return text;
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text += before;
    append_to(text, part);
    before = separator;
  }
  return text;
}

// The non-empty runs between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Removes the first line from `text`, and gives it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Without any of `characters` at its start or end.
std::string_view trim(std::string_view text, std::string_view characters);

// An ASCII letter, digit or underscore, whatever the locale is.
constexpr bool is_identifier_letter(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

// Whether `text` is free of control characters.
inline bool is_printable(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; });
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

// Compares the runs of digits in order, so that "535.104.05" is older than "580.9".
bool version_at_least(std::string_view version, std::string_view least);

}  // namespace clpack::sdk
