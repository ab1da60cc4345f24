// What the recorder learns from the way that a text uses its macros.
#pragma once

#include "packer/manifest/manifest.hpp"

namespace clpack::packer {

// The defines that look like sizes, and that `code` seems to use only in expressions.
Strings likely_constants(std::string_view code, const std::vector<sdk::NamedOptions>& variants);

// Whether `variants` look like a tuner's winners: each has all the options of one of `tried`, which
// has at least four entries, and twice as many as `variants`.
bool follows_tuner(const std::vector<sdk::NamedOptions>& variants,
                   const std::vector<sdk::NamedOptions>& tried);

}  // namespace clpack::packer
