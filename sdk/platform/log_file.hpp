#pragma once

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// The path in CLPACK_LOG. On POSIX systems it is empty in a set-user-ID process.
Path log_file_path();

// Adds the text in one write, so that several processes can share the file. Errors are ignored.
void append_to_log_file(const Path& path, std::string_view text);

}  // namespace clpack::sdk
