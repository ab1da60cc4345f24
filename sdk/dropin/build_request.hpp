// What an application's text and options ask a pack for. Nothing here needs a driver.
#pragma once

#include <span>

#include "sdk/select/fingerprint.hpp"

namespace clpack::sdk::drop_in {

struct BuildRequest {
  Fingerprint text;
  std::string options;

  bool operator==(const BuildRequest&) const = default;

  void add_options(std::string_view more);

  // "clpack-request DIGITS OPTIONS", for a build log or a program's binary. It holds no code.
  std::string to_line() const;
  // The request that `line` ends with, whatever a logger has put before it.
  static std::optional<BuildRequest> from_line(std::string_view line);
};

// The request for objects that are linked: their texts in a row, the options that all of them have,
// and an object_flag for each object that has more.
BuildRequest linked_request(std::span<const BuildRequest> objects);

// What a pack of format 2 has for them. It was compiled as one text, with all their defines, and a
// define CLPACK_REACH_OF_X told which objects had X. Nothing if their options conflict.
std::optional<BuildRequest> format_2_linked_request(std::span<const BuildRequest> objects);

}  // namespace clpack::sdk::drop_in
