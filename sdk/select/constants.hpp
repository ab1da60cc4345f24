#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "index_generated.h"

namespace clpack::sdk {

// The OpenCL C name: "int", "uchar", "float".
std::string_view constant_type_name(schema::ConstantType type);
size_t constant_size(schema::ConstantType type);

// The bits of an OpenCL C literal ("-1", "0x10u", "1.5f", "true") as a value of `type`, with zeros
// above its size. Nothing if it is no literal or does not fit.
std::optional<uint64_t> parse_constant(schema::ConstantType type, std::string_view literal);

// A literal that parse_constant turns back into `bits`.
std::string format_constant(schema::ConstantType type, uint64_t bits);

}  // namespace clpack::sdk
