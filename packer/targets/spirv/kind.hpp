#pragma once

#include "packer/targets/common/target_kind.hpp"

namespace clpack::packer {

const TargetKind& spirv_kind();
const TargetKind& spirv32_kind();

// The job's source after preprocessing, without line markers, for each set of device features
// that it tells apart.
std::string preprocess(const Job& job, const Tools& tools);

}  // namespace clpack::packer
