// The lines of the summary that `clpack pack` prints.
#pragma once

#include "packer/build/build.hpp"

namespace clpack::packer {

// A line for each GPU vendor: what the pack has for it, or what to add.
std::string describe_coverage(const Contents& contents);

// A line for each distinct note, with the programs and variants that it is about.
std::string describe_notes(const BuildResult& built);

// A warning for each distinct error that leaves devices out.
Strings describe_source_errors(const BuildResult& built);

}  // namespace clpack::packer
