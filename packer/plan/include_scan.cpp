#include "packer/plan/include_scan.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

constexpr std::string_view kLineBlanks = " \t\f\v";

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kLineBlanks), text.size()));
}

std::string_view take_word(std::string_view& text) {
  text = after_blanks(text);
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_identifier_letter));
  text.remove_prefix(word.size());
  return word;
}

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
    const size_t next = letter == '\\' ? text.find_first_not_of(kLineBlanks, i + 1) : text.size();
    if (next < text.size() && text[next] == '\n') {
      i = next;
    } else {
      joined += letter;
    }
  }
  return joined;
}

// The position after a string or character literal. One that is never closed ends with its line.
size_t end_of_quoted(std::string_view text, size_t start) {
  size_t i = start + 1;
  while (i < text.size() && text[i] != text[start] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return i < text.size() && text[i] != '\n' ? i + 1 : std::min(i, text.size());
}

// False if no name is written out there.
bool add_header_name(std::string_view text, IncludeScan& scan) {
  text = after_blanks(text);
  if (!text.starts_with('"') && !text.starts_with('<')) {
    scan.computed = scan.computed || !text.empty();
    return false;
  }
  const size_t end = text.find(text[0] == '"' ? '"' : '>', 1);
  if (end == std::string_view::npos) {
    // Such as <a//b.h>, whose end was taken for a comment.
    scan.computed = scan.builds_names = true;
  } else if (end > 1) {
    scan.names.emplace(text.substr(1, end - 1));
  }
  return true;
}

// A name that is no literal needs the # operator, or a > that ends a macro or an argument.
bool can_build_name(std::string_view text) {
  if (text.starts_with('#') || text.starts_with("%:")) return true;
  const std::string_view rest = after_blanks(text.substr(1));
  return text.starts_with('>') && (rest.empty() || rest[0] == ')' || rest[0] == ',');
}

void scan_directive(std::string_view line, IncludeScan& scan) {
  const std::string_view directive = take_word(line);
  if (directive == "include" || directive == "include_next" || directive == "import") {
    if (add_header_name(line, scan)) return;
  }
  while (!line.empty()) {
    if (line[0] == '"') {
      const size_t end = end_of_quoted(line, 0);
      if (end > 2) scan.literals.emplace(line.substr(1, end - 2));
      line.remove_prefix(end);
    } else if (line.starts_with("##")) {
      line.remove_prefix(2);
    } else if (!is_identifier_letter(line[0])) {
      scan.builds_names = scan.builds_names || can_build_name(line);
      line.remove_prefix(1);
    } else if (take_word(line).starts_with("__has_include") &&
               after_blanks(line).starts_with('(')) {
      add_header_name(after_blanks(line).substr(1), scan);
    }
  }
}

}  // namespace

std::string without_comments(std::string_view text) {
  const std::string joined = join_continued_lines(text);
  std::string code;
  code.reserve(joined.size());
  for (size_t i = 0; i < joined.size();) {
    const size_t start = std::min(joined.find_first_of("/\"'", i), joined.size());
    code.append(joined, i, start - i);
    if (start == joined.size()) break;
    if (joined.compare(start, 2, "//") == 0) {
      i = joined.find('\n', start);
    } else if (joined.compare(start, 2, "/*") == 0) {
      i = std::min(joined.find("*/", start + 2), joined.size()) + 2;
      code += ' ';
    } else {
      i = joined[start] == '/' ? start + 1 : end_of_quoted(joined, start);
      code.append(joined, start, i - start);
    }
  }
  return code;
}

IncludeScan scan_includes(std::string_view text) {
  IncludeScan scan;
  const std::string code = without_comments(text);
  for (std::string_view line : sdk::split(code, "\n")) {
    line = after_blanks(line);
    if (line.starts_with('#')) scan_directive(line.substr(1), scan);
    if (line.starts_with("%:")) scan_directive(line.substr(2), scan);
  }
  return scan;
}

}  // namespace clpack::packer
