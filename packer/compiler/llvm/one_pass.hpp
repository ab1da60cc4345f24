// `clpack-llvm PASS < before.ll` shows what one pass does, for the tests and for debugging.
#pragma once

#include <string_view>

namespace clpack::ir {

// Reads LLVM IR from the standard input, and prints it as the pass of passes.hpp leaves it. Gives
// false after printing an error.
bool print_after_pass(std::string_view name);

}  // namespace clpack::ir
