// A device's extensions, optional features and OpenCL version, as a compiler sees them.
#pragma once

#include "packer/compiler/machine.hpp"

namespace clpack::packer {

// As __OPENCL_VERSION__ has them.
constexpr std::array<int, 7> kOpenClVersions = {110, 120, 200, 210, 220, 300, 310};
std::string version_feature(int version);  // "CL_VERSION_1_2"

// Every feature that our SPIR-V can express.
const Features& portable_features();

// One of those, or a version of OpenCL.
bool is_portable_feature(std::string_view feature);

// Whether a device's features decide the macro, in this version of the language.
bool is_feature_macro(std::string_view name, int language);

// Some features have several macros.
std::string feature_of_macro(std::string_view macro);

// The job's `extensions`, as features.
Features pinned_features(const Job& job);

// Makes clang take, and its header declare, what these features add to the language.
Strings feature_arguments(Features features, int language);

// Those of `needs` that `features` do not meet. "a|b" is met by either.
Strings unmet_needs(const Strings& needs, const Features& features);

}  // namespace clpack::packer
