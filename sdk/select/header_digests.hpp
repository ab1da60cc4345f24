// The two hashes by which a pack recognises an included header. docs/format.md defines them.
#pragma once

#include "sdk/crypto/primitives.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::sdk {

// Hashes the file's name alone, since its folders depend on the include path. A folder's name is
// hashed in the same way, and that of the root is empty.
inline Digest header_name_digest(std::string_view path) {
  return sha256(bytes_of(path.substr(path.find_last_of("/\\") + 1)));
}

// Hashes the fingerprint and not the text, so that a header and its stand-in get the same digest.
inline Digest header_text_digest(const Fingerprint& text) {
  return sha256(bytes_of(text.to_text()));
}

}  // namespace clpack::sdk
