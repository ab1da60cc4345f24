#pragma once

#include "protocol_generated.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace clpack::ir {

// Has the preprocessor fill in the answer's macros, names and locators as it runs.
void trace_macros(clang::Preprocessor& preprocessor, protocol::AnswerT& answer);

}  // namespace clpack::ir
