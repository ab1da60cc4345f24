// Handing payloads to a driver, and taking binaries back.
#pragma once

#include <optional>

#include "sdk/drivers/driver_input.hpp"
#include "sdk/drivers/opencl.hpp"

namespace clpack::sdk {

struct ReleaseProgram {
  void operator()(cl_program program) const { driver_of(program).clReleaseProgram(program); }
};
using ProgramHandle = std::unique_ptr<_cl_program, ReleaseProgram>;

struct ReleaseKernel {
  void operator()(cl_kernel kernel) const { opencl().clReleaseKernel(kernel); }
};
using KernelHandle = std::unique_ptr<_cl_kernel, ReleaseKernel>;

using DeviceList = std::span<const cl_device_id>;

// The device's position in the list. Some drivers list a sub-device's parent in its place, so the
// nearest listed parent counts too.
std::optional<size_t> position_among(DeviceList devices, cl_device_id device);

// These three throw Refusal if the driver does not take the code.

// Builds the same input for each of the devices.
ProgramHandle build_input(cl_context context, DeviceList devices, const DriverInput& input);

// Builds one program from a binary for each device.
ProgramHandle build_binaries(cl_context context, DeviceList devices,
                             std::span<const ByteView> binaries, const std::string& options);

// Compiles SPIR-V or text, and does not link it.
ProgramHandle compile_input(cl_context context, DeviceList devices, const DriverInput& input);

std::string build_log(cl_program program, cl_device_id device);
std::vector<std::string> kernel_names(cl_program program);
Secret program_binary(cl_program program, cl_device_id device);

}  // namespace clpack::sdk
