// The order of a program's kernels. Compilers list them as they are defined. But before clang 21, a
// kernel that another one calls comes at that call, if it is defined later.
#pragma once

#include "sdk/load/report.hpp"

namespace clpack::sdk::drop_in {

// CL_PROGRAM_KERNEL_NAMES as the context's driver would give it from source. Empty if that is the
// order of the loaded code. `report` may be null.
std::string source_order(const Report* report, cl_context context);

}  // namespace clpack::sdk::drop_in
