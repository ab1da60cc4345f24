#pragma once

#include "sdk/library/caller.hpp"

namespace clpack::sdk::library {

// One library, as it is for one device.
struct LibraryCode {
  Secret translation;
  std::string_view declarations;
};

// Whether the flag asks for OpenCL C 2.0 or later.
inline bool is_newer_language(std::string_view flag) {
  return flag.starts_with("-cl-std=") && !flag.starts_with("-cl-std=CL1");
}

// The text that a driver builds with `flags`. `libraries` are in the order of the caller's.
Secret whole_text(const Caller& caller, std::span<const LibraryCode> libraries,
                  std::span<const std::string> flags);

}  // namespace clpack::sdk::library
