// The PTX compiler inside NVIDIA's driver, called directly. Through OpenCL or CUDA its results go
// into the driver's disk cache; this way they do not, and it needs no context.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

// The options that the driver itself assembles with. Without --reserve-null-pointer, a variable can
// have the null address. Without -pic=false, the driver crashes when it launches a kernel with
// printf.
constexpr std::array<const char*, 2> kPtxAssemblerOptions = {"--reserve-null-pointer",
                                                             "-pic=false"};

// The first call loads the library, which takes several milliseconds.
bool has_ptx_compiler();

// A cubin for "sm_90", or nothing if there is no compiler. Throws Refusal.
std::optional<Secret> compile_ptx(ByteView ptx, std::string_view architecture);

}  // namespace clpack::sdk
