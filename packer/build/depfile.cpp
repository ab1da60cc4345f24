#include "packer/build/depfile.hpp"

namespace clpack::packer {
namespace {

std::string escape_for_make(const Path& path) {
  std::string escaped;
  size_t backslashes = 0;
  for (const char letter : path.native()) {
    if (letter == '\n') fail("a depfile cannot name {}, which holds a line break", path.native());
    // Backslashes are special only before a blank.
    if (letter == ' ' || letter == '\t') escaped.append(backslashes + 1, '\\');
    if (letter == '#' || letter == ':') escaped += '\\';
    if (letter == '$') escaped += '$';
    escaped += letter;
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return escaped;
}

}  // namespace

std::string format_depfile(const Path& output, const std::vector<Path>& inputs) {
  std::string rule = escape_for_make(output) + ':';
  for (const Path& input : inputs) rule += " \\\n  " + escape_for_make(input);
  return rule + '\n';
}

}  // namespace clpack::packer
