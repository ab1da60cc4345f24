#pragma once

#include "packer/cli/subcommand.hpp"

namespace clpack::packer {

// Writes a source file, valid as C99 and as C++, that defines
//     clpack_status FUNCTION(clpack_keys** keys);
// The keys in it are masked and scattered, which stops a search of the executable and no more.
Subcommand embed_command();

}  // namespace clpack::packer
