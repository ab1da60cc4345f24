// clGetProgramInfo and clGetProgramBuildInfo.
#include <algorithm>

#include "sdk/drivers/opencl_names.hpp"
#include "sdk/dropin/kernel_order.hpp"
#include "sdk/dropin/program.hpp"

namespace clpack::sdk::drop_in {
namespace {

cl_int copy_binaries(const std::vector<std::string>& binaries, const InfoOutput& output) {
  const size_t size = binaries.size() * sizeof(char*);
  if (output.value != nullptr && output.size < size) return CL_INVALID_VALUE;
  for (size_t i = 0; output.value != nullptr && i < binaries.size(); ++i) {
    if (char* into = static_cast<char**>(output.value)[i]) std::ranges::copy(binaries[i], into);
  }
  if (output.needed != nullptr) *output.needed = size;
  return CL_SUCCESS;
}

}  // namespace

cl_int Program::info(cl_program_info name, const InfoOutput& output) const {
  const std::lock_guard lock(mutex_);
  const auto ask_driver = [&] {
    return next().clGetProgramInfo(driver_.get(), name, output.size, output.value, output.needed);
  };
  if (name == CL_PROGRAM_REFERENCE_COUNT) return output.one(references_.load());
  if (driver_has_text_) return ask_driver();

  std::vector<std::string> binaries;
  std::vector<size_t> sizes;
  sizes.reserve(builds_.size());
  for (const DeviceBuild& build : builds_) {
    sizes.push_back(binaries.emplace_back(build.to_binary()).size());
  }
  switch (name) {
    case CL_PROGRAM_CONTEXT:
      return output.one(context_);
    case CL_PROGRAM_NUM_DEVICES:
      return output.one(static_cast<cl_uint>(devices_.size()));
    case CL_PROGRAM_DEVICES:
      return output.list(devices_);
    case CL_PROGRAM_SOURCE:
      return output.text(text_);
    case CL_PROGRAM_IL:
      return output.bytes(nullptr, 0);
    case CL_PROGRAM_BINARY_SIZES:
      return output.list(sizes);
    case CL_PROGRAM_BINARIES:
      return copy_binaries(binaries, output);
    case CL_PROGRAM_KERNEL_NAMES:
      if (const std::string names = source_order(report_.get(), context_); !names.empty()) {
        return output.text(names);
      }
      [[fallthrough]];
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return driver_ ? ask_driver() : CL_INVALID_PROGRAM_EXECUTABLE;
    default:
      return CL_INVALID_VALUE;  // a vendor's own query could give out the code
  }
}

cl_int Program::build_info(cl_device_id device, cl_program_build_info name,
                           const InfoOutput& output) const {
  const std::lock_guard lock(mutex_);
  const DeviceBuild& build = builds_[position_of(device)];
  const auto ask_driver = [&] {
    return next().clGetProgramBuildInfo(driver_.get(), device, name, output.size, output.value,
                                        output.needed);
  };
  if (name == CL_PROGRAM_BUILD_LOG) {
    return output.text(build.log + (driver_has_text_ ? build_log(driver_.get(), device) : ""));
  }
  if (driver_has_text_) return ask_driver();
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return output.one(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return output.text(build.options);
    case CL_PROGRAM_BINARY_TYPE:
      return output.one(build.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return build.has_executable() ? ask_driver() : output.one(size_t{0});
    default:
      return CL_INVALID_VALUE;
  }
}

}  // namespace clpack::sdk::drop_in
