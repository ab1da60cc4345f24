// The verdict of `clpack run`, from the layer's events.
#pragma once

#include "packer/cli/application.hpp"
#include "sdk/format/index.hpp"

namespace clpack::packer {

bool has_kernel(const sdk::Index& index, std::string_view name);

// Prints what went wrong, and how much of the pack the run has tried. Throws unless it has passed.
void report_run(const ApplicationRun& run, const sdk::Index& index, bool compared);

}  // namespace clpack::packer
