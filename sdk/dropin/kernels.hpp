// The kernels of the drop-in's programs. They are the driver's own objects, so a launch needs
// nothing from the drop-in. Each keeps its program alive, and names it when asked.
#pragma once

#include "sdk/dropin/program.hpp"

namespace clpack::sdk::drop_in {

// Null for a kernel of any other program.
Program* program_of(cl_kernel kernel);

void add_kernel_hooks(OpenCl& calls);

}  // namespace clpack::sdk::drop_in
