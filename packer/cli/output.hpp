// How commands write files and warnings.
#pragma once

#include "packer/model/error.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {

// Throws unless a file can be written there without destroying a key or one of `inputs`.
void check_output(const Path& output, const std::vector<Path>& inputs = {});

inline void print_warning(std::string_view text) {
  fmt::print(stderr, "clpack: warning: {}\n", text);
}

// The file appears whole or not at all.
void write_output(const Path& path, std::string_view text, sdk::OutputFile::Existing existing);
void copy_output(const Path& from, const Path& to);

}  // namespace clpack::packer
