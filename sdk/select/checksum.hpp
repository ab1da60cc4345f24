// The fingerprint of format 2, by which packs and stand-ins that have shipped know a text.
#pragma once

#include "sdk/select/fingerprint.hpp"

namespace clpack::sdk {

// A Karp-Rabin checksum of the bytes, indentation included. The checksum of two joined texts is
// the first one's, followed_by the second's.
Fingerprint checksum_of(std::string_view text);

}  // namespace clpack::sdk
