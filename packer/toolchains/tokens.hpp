// Just enough of a lexer to find the identifiers of OpenCL C that has not been preprocessed.
#pragma once

#include <string_view>
#include <vector>

namespace clpack::packer {

struct Token {
  std::string_view text;       // within the source
  std::string_view directive;  // "ifdef" for every token of such a line; empty in plain code
  size_t line = 0;
  bool is_identifier = false;
};

// Comments give no token, and a string or a number gives one.
std::vector<Token> tokenize(std::string_view source);

}  // namespace clpack::packer
