// The work of `clpack pack`, which `clpack embed` can do too.
#pragma once

#include "packer/cli/shared_options.hpp"
#include "sdk/base/parallel.hpp"

namespace clpack::packer {

struct PackOptions {
  std::string manifest = "clpack.toml";
  WritingOptions writing;
  std::vector<std::string> targets;
  std::string depfile;
  std::string sums;
  std::string cache;
  uint32_t cache_megabytes = 4096;
  uint32_t jobs = static_cast<uint32_t>(sdk::core_count());
  uint32_t timeout = 600;
  bool no_cache = false;
  bool development = false;
  bool strict = false;
  bool quiet = false;

  // All but the manifest, the outputs and the keys.
  std::vector<Parameter> building_parameters();
};

// Gives the files that were read. The summary calls the pack `name`.
std::vector<Path> run_pack(const PackOptions& options, const std::string& name);

}  // namespace clpack::packer
