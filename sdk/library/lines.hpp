// A text of OpenCL C, cut into lines as the preprocessor sees them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clpack::sdk::library {

// It goes on past a line end that a backslash precedes, or that a comment holds.
struct Line {
  std::string_view text;      // as it is written, without its last line end
  size_t height = 0;          // how many lines of the file it takes
  std::string directive;      // "include" for an #include, and empty for code
  std::string words;          // the rest, without comments and outer blanks
  std::ptrdiff_t braces = 0;  // how many more it opens than it closes
};

std::vector<Line> read_lines(std::string_view text);

// The identifier that `words` starts with.
std::string_view first_name(std::string_view words);

// Whether all of the file's code is inside one #ifndef, whose macro it then defines.
bool has_include_guard(const std::vector<Line>& lines);

}  // namespace clpack::sdk::library
