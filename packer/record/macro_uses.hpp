// What the recorder learns from the way that a text uses its macros.
#pragma once

#include "packer/manifest/manifest.hpp"

namespace clpack::packer {

// The defines that look like sizes, and that `code` seems to use only in expressions.
Strings likely_constants(std::string_view code, const std::vector<sdk::NamedOptions>& variants);

// Whether each of `variants` has all the options of one of `tried`, which are at least twice as
// many, and four or more.
bool follows_tuner(const std::vector<sdk::NamedOptions>& variants,
                   const std::vector<sdk::NamedOptions>& tried);

}  // namespace clpack::packer
