#pragma once

#include <string>
#include <string_view>

namespace clpack::sdk::library {

// The file names that #line gives to the lines that the SDK adds to a caller's text.
constexpr std::string_view kTranslationFile = "<clpack library>";
constexpr std::string_view kDeclarationsFile = "<clpack declarations>";

// A driver's build log without its messages about those lines, and without the code that they
// quote. An error in the declarations is the caller's to mend, so its message stays.
std::string callers_log(std::string_view log);

}  // namespace clpack::sdk::library
