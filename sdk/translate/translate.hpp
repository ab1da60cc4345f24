// Turns a SPIR-V module into OpenCL C, for drivers that take no SPIR-V.
#pragma once

#include <stdexcept>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

// The module has something that OpenCL C cannot say. The message names the construct, and never
// quotes the code.
class Untranslatable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Which driver's faults the text works round.
enum class Dialect {
  standard,
  nvidia,
  pocl7,  // only PoCL 7.0 and 7.1 on a CPU can compile this text
};

struct Translation {
  Secret text;

  // The lowest OpenCL C that compiles the text: 120, or 200, whose features 3.0 can also have.
  // Every later version takes the text too.
  int language = 120;
};

// The kernels keep their names, arguments and attributes, and a library's entry points their names.
// Every other name is made up. Time and memory are linear in the module's size. Throws
// Untranslatable, or a Failure for a malformed module.
Translation translate_to_opencl_c(ByteView module, Dialect dialect = Dialect::standard);

// What a driver must be given to build a text. `replay` is what it would be given with the module.
std::string translation_options(int language, std::string_view replay, bool device_has_opencl3);

}  // namespace clpack::sdk
