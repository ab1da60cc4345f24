// Just enough of a lexer to find the identifiers of OpenCL C that has not been preprocessed.
#pragma once

#include <span>
#include <string>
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

// Joins lines that end in a backslash, and replaces the digraph and trigraph for # with #. After
// this, tokenize misses no directive or name.
std::string join_continued_lines(std::string_view text);

// "the program with NAME" after the text's first kernel, for a program that no driver has built.
std::string describe_unbuilt_program(std::string_view text);

// A preprocessor directive with its #, or all the code between two directives. It is never empty.
using TokenRun = std::span<const Token>;
std::vector<TokenRun> split_at_directives(const std::vector<Token>& tokens);

}  // namespace clpack::packer
