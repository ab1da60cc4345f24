// Follows what the application gives its kernels, since OpenCL cannot be asked for that.
#pragma once

#include "packer/layer/launch.hpp"

namespace clpack::layer {

struct KernelArguments {
  std::map<cl_uint, ArgumentValue> values;  // an argument that is a pointer has none
  bool follows_pointers = false;            // it was given memory with clSetKernelExecInfo
};

KernelArguments arguments_of(cl_kernel kernel);

// The application has set the argument to a pointer.
void forget_argument(cl_kernel kernel, cl_uint position);

void add_argument_hooks(cl_icd_dispatch& calls);

}  // namespace clpack::layer
