#pragma once

#include "packer/seal/contents.hpp"

namespace clpack::packer {

// A line for each GPU vendor: what the pack has for it, or what to add.
std::string describe_coverage(const Contents& contents);

}  // namespace clpack::packer
