// The text inside a payload, whatever contains it. These are pure functions of bytes that may be
// damaged, and their work is linear in the size of the input.
#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

#include "sdk/base/bytes.hpp"

namespace clpack::packer::audit {

using sdk::ByteView;

// What a container says that a piece of text is.
enum class Place : uint8_t {
  symbol,    // the whole name of a function, variable or type that is defined here; maybe mangled
  argument,  // the whole name of an argument
  data,      // a program's own constants, where its string literals are
  other,     // any bytes at all
};

struct Found {
  std::string_view text;  // valid during the call
  Place place;
  std::string_view container;  // a literal, such as "an ELF file"
};

using Sink = std::function<void(const Found&)>;

// A part of the payload cannot be searched. The message names it: "a compressed ELF section".
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Calls `sink` for all the text in `payload` and in any ELF file or SPIR-V module that starts
// anywhere in it.
void find_strings(ByteView payload, const Sink& sink);

// Reads the module at the start of `bytes`, and returns its size.
size_t find_spirv_strings(ByteView bytes, const Sink& sink);

}  // namespace clpack::packer::audit
