#pragma once

#include "packer/cli/subcommand.hpp"

namespace clpack::packer {

// `clpack manual DIR`, which is hidden: the build uses it to write the man page and the completion
// scripts from the command table.
Subcommand manual_command();

}  // namespace clpack::packer
