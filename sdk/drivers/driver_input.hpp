// What a driver is given to build, and how a portable payload becomes that. The SDK and the
// packer's `local` target both come through here, so they give a driver the same thing.
#pragma once

#include <stdexcept>

#include "index_generated.h"
#include "sdk/base/bytes.hpp"
#include "sdk/drivers/device.hpp"

namespace clpack::sdk {

// Cache entries store these numbers.
enum class InputKind : uint8_t {
  kMachineCode,  // a GPU's, in its maker's published format
  kBinary,       // whatever the driver gave as CL_PROGRAM_BINARIES
  kObject,       // the same, from before linking
  kPtx,
  kSpirv,
  kText,  // OpenCL C
};

InputKind input_kind_of(schema::Form form);

// Whether what a driver gave as a program's binary is machine code, which its later releases take
// too.
InputKind kind_of_binary(ByteView binary);

// Whether the kind is the result of a build already, and so needs no place in the cache.
inline bool is_built(InputKind kind) { return kind <= InputKind::kObject; }

struct DriverInput {
  InputKind kind = InputKind::kBinary;
  Secret bytes;
  std::string options;
};

// A driver cannot use one input, and another may still load. Running out of memory is a Failure.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  std::string build_log;  // can quote the code
};

// The module, with the workarounds for the device's driver. Throws Refusal if none would do.
DriverInput spirv_input(Secret module, std::string_view options, const Device& device);

// The module as OpenCL C. `needs` is as Target::needs, and decides the language of the text. Throws
// Refusal if OpenCL C cannot say what the module does.
DriverInput text_input(ByteView module, std::string_view options,
                       const std::vector<std::string_view>& needs, const Device& device);

}  // namespace clpack::sdk
