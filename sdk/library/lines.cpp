#include "sdk/library/lines.hpp"

#include <utility>

#include "sdk/base/text.hpp"

namespace clpack::sdk::library {
namespace {

constexpr std::string_view kLineBlanks = " \t\v\f";

// Appends `part` to the line's words, with a space for each comment. `closer` is what ends the
// comment or literal that is open, and a line end for a // comment.
void append_without_comments(Line& line, std::string_view part, std::string_view& closer) {
  std::string& code = line.words;
  while (!part.empty() && closer != "\n") {
    const bool in_comment = closer == "*/";
    size_t size = 1;
    if (closer.empty() && (part.starts_with("//") || part.starts_with("/*"))) {
      closer = part[1] == '/' ? "\n" : "*/";
      code += ' ';
      part.remove_prefix(2);
      continue;
    }
    if (closer.empty()) {
      if (part[0] == '"' || part[0] == '\'') closer = part.substr(0, 1);
      if (part[0] == '{') ++line.braces;
      if (part[0] == '}') --line.braces;
    } else if (part.starts_with(closer)) {
      size = std::exchange(closer, {}).size();
    } else if (!in_comment && part[0] == '\\') {
      size = std::min<size_t>(2, part.size());
    }
    if (!in_comment) code += part.substr(0, size);
    part.remove_prefix(size);
  }
}

Line take_logical_line(std::string_view& text) {
  const char* start = text.data();
  Line line;
  std::string_view closer;
  for (bool goes_on = true; goes_on && !text.empty(); ++line.height) {
    std::string_view part = take_line(text);
    line.text = {start, static_cast<size_t>(part.data() + part.size() - start)};
    const bool is_continued = trim(part, kLineBlanks).ends_with('\\');
    if (is_continued) part = part.substr(0, part.rfind('\\'));
    append_without_comments(line, without_byte_order_mark(part), closer);
    goes_on = is_continued || closer == "*/";
  }
  std::string_view words = trim(line.words, kLineBlanks);
  if (words.starts_with('#') || words.starts_with("%:")) {
    words = trim(words.substr(words[0] == '#' ? 1 : 2), kLineBlanks);
    line.directive = first_name(words);
    words = trim(words.substr(line.directive.size()), kLineBlanks);
  }
  line.words = std::string(words);
  return line;
}

}  // namespace

std::vector<Line> read_lines(std::string_view text) {
  std::vector<Line> lines;
  for (text = without_byte_order_mark(text); !text.empty();) {
    lines.push_back(take_logical_line(text));
  }
  return lines;
}

std::string_view first_name(std::string_view words) {
  const auto end = std::ranges::find_if_not(words, is_identifier_letter);
  return words.substr(0, static_cast<size_t>(end - words.begin()));
}

bool has_include_guard(const std::vector<Line>& lines) {
  std::vector<const Line*> code;
  for (const Line& line : lines) {
    if (!line.directive.empty() || !line.words.empty()) code.push_back(&line);
  }
  if (code.size() < 3 || code[0]->directive != "ifndef" || code[1]->directive != "define" ||
      code[0]->words != first_name(code[1]->words)) {
    return false;
  }
  size_t depth = 0;
  for (const Line* line : code) {
    if (line->directive.starts_with("if")) ++depth;
    if (depth == 1 && line->directive.starts_with("el")) return false;
    if (line->directive == "endif" && --depth == 0) return line == code.back();
  }
  return false;
}

}  // namespace clpack::sdk::library
