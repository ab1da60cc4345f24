#pragma once

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// The path in CLPACK_LOG. It is empty in a process that has more rights than the user who started
// it.
Path log_file_path();

// Adds the text in one write, so that several processes can share the file. Errors are ignored.
void append_to_log_file(const Path& path, std::string_view text);

}  // namespace clpack::sdk
