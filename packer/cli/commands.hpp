#pragma once

#include "packer/cli/subcommand.hpp"

namespace clpack::packer {

Subcommand init_command();
Subcommand record_command();
Subcommand stub_command();
Subcommand run_command();
Subcommand keygen_command();
Subcommand pack_command();
Subcommand license_command();
Subcommand scan_command();
Subcommand merge_command();
Subcommand reseal_command();
Subcommand verify_command();
Subcommand inspect_command();
Subcommand check_command();
Subcommand extract_command();
Subcommand devices_command();
Subcommand bundle_command();
Subcommand embed_command();
Subcommand manual_command();

// In the order of --help.
std::vector<Subcommand> all_commands();

constexpr std::string_view kToolSummary =
    "Pack OpenCL kernels, compiled for each vendor, into one signed and encrypted file";

}  // namespace clpack::packer
