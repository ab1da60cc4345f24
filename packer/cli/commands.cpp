#include "packer/cli/commands.hpp"

namespace clpack::packer {

std::vector<Subcommand> all_commands() {
  return {init_command(),   record_command(),  stub_command(),    keygen_command(),
          pack_command(),   merge_command(),   reseal_command(),  license_command(),
          verify_command(), inspect_command(), check_command(),   run_command(),
          scan_command(),   extract_command(), devices_command(), bundle_command(),
          embed_command(),  manual_command()};
}

}  // namespace clpack::packer
