// The OpenCL loader, found at run time so that a product still starts where there is none.
#pragma once

#include <clpack/clpack.h>

#include <memory>
#include <string>
#include <vector>

#include "sdk/select/device.hpp"

namespace clpack::sdk {

#define CLPACK_OPENCL_FUNCTIONS(X) \
  X(clGetPlatformIDs)              \
  X(clGetPlatformInfo)             \
  X(clGetDeviceIDs)                \
  X(clGetDeviceInfo)               \
  X(clCreateContext)               \
  X(clReleaseContext)              \
  X(clCreateProgramWithSource)     \
  X(clCreateProgramWithBinary)     \
  X(clBuildProgram)                \
  X(clCompileProgram)              \
  X(clLinkProgram)                 \
  X(clGetProgramInfo)              \
  X(clGetProgramBuildInfo)         \
  X(clReleaseProgram)              \
  X(clCreateKernel)                \
  X(clGetKernelArgInfo)            \
  X(clGetKernelWorkGroupInfo)      \
  X(clReleaseKernel)               \
  X(clGetExtensionFunctionAddressForPlatform)

// Null in a loader that stops at OpenCL 1.2.
#define CLPACK_NEWER_OPENCL_FUNCTIONS(X) \
  X(clCreateProgramWithIL)               \
  X(clSetProgramSpecializationConstant)

struct OpenCl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define CLPACK_DECLARE(name) decltype(&::name) name = nullptr;
  CLPACK_OPENCL_FUNCTIONS(CLPACK_DECLARE)
  CLPACK_NEWER_OPENCL_FUNCTIONS(CLPACK_DECLARE)
#undef CLPACK_DECLARE
};

// Throws CLPACK_ERROR_NO_OPENCL.
const OpenCl& opencl();

// "CL_INVALID_BINARY (-42)".
std::string opencl_error_name(cl_int error);

// Throws CLPACK_ERROR_OUT_OF_MEMORY or CLPACK_ERROR_OPENCL, naming `call`.
void check_opencl(cl_int error, std::string_view call);

// Every device of every platform. This starts the drivers.
std::vector<cl_device_id> all_devices();

// A property that not every device has: false if this one lacks it.
bool optional_device_info(cl_device_id device, cl_device_info name, size_t size, void* value);

Device identify(cl_device_id device);

}  // namespace clpack::sdk
