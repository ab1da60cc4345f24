#include "packer/support/tokens.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_token_letter(char letter) {
  return sdk::is_identifier_letter(letter) || letter == '$' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// The length of the // comment that `rest` starts with. A backslash continues it on the next line.
size_t line_comment_length(std::string_view rest) {
  size_t end = rest.find('\n');
  while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// The length of the string or character literal that `rest` starts with. One that is not closed
// ends with its line.
size_t literal_length(std::string_view rest) {
  size_t end = 1;
  while (end < rest.size() && rest[end] != '\n') {
    if (rest[end] == rest[0]) return end + 1;
    end += rest[end] == '\\' ? 2 : 1;
  }
  return std::min(end, rest.size());
}

// The length of the blank or comment that `rest` starts with. A line end is no blank.
size_t blank_length(std::string_view rest) {
  if (rest.starts_with("\\\n")) return 2;
  if (rest.starts_with("//")) return line_comment_length(rest);
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return std::string_view(" \t\r\f\v").find(rest[0]) != std::string_view::npos ? 1 : 0;
}

size_t token_length(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return literal_length(rest);
  if (!is_token_letter(rest[0])) return 1;
  const bool is_number = is_decimal_digit(rest[0]);
  size_t end = 1;
  while (end < rest.size() && (is_token_letter(rest[end]) || (is_number && rest[end] == '.')))
    ++end;
  return end;
}

}  // namespace

// Only the two trigraphs that can make a directive or continue a line matter here.
std::string join_continued_lines(std::string_view text) {
  std::string joined;
  joined.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    char letter = text[i];
    if (letter == '?' && (text.substr(i, 3) == "?\?=" || text.substr(i, 3) == "?\?/")) {
      i += 2;
      letter = text[i] == '=' ? '#' : '\\';
    }
    if (letter == '%' && text.substr(i, 2) == "%:") {
      ++i;
      letter = '#';
    }
    const size_t next = letter == '\\' ? text.find_first_not_of(" \t\f\v", i + 1) : text.size();
    if (next < text.size() && text[next] == '\n') {
      i = next;
    } else {
      joined += letter;
    }
  }
  return joined;
}

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  std::string_view directive;
  size_t line = 1;
  size_t on_line = 0;  // tokens so far
  while (!source.empty()) {
    size_t length = blank_length(source);
    if (source[0] == '\n') {
      length = 1;
      on_line = 0;
      directive = {};
    } else if (length == 0) {
      length = token_length(source);
      const std::string_view text = source.substr(0, length);
      if (on_line++ == 1 && tokens.back().text == "#") directive = tokens.back().directive = text;
      tokens.push_back(
          {text, directive, line, is_token_letter(text[0]) && !is_decimal_digit(text[0])});
    }
    line += static_cast<size_t>(std::ranges::count(source.substr(0, length), '\n'));
    source.remove_prefix(length);
  }
  return tokens;
}

std::string describe_unbuilt_program(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  const auto kernel = std::ranges::find_if(tokens, [](const Token& token) {
    return token.directive.empty() && (token.text == "kernel" || token.text == "__kernel");
  });
  const auto result = std::ranges::find(kernel, tokens.end(), "void", &Token::text);
  if (tokens.end() - result < 2) return "a program";
  return "the program with " + std::string(std::next(result)->text);
}

std::vector<TokenRun> split_at_directives(const std::vector<Token>& tokens) {
  std::vector<TokenRun> runs;
  for (auto first = tokens.begin(); first != tokens.end();) {
    // Addresses are compared, so that two #defines in a row are two runs.
    const auto end = std::find_if(first, tokens.end(), [&](const Token& token) {
      return token.directive.data() != first->directive.data();
    });
    runs.emplace_back(first, end);
    first = end;
  }
  return runs;
}

}  // namespace clpack::packer
