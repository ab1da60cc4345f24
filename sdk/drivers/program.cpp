#include "sdk/drivers/program.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"

namespace clpack::sdk {
namespace {

// Drivers do not agree on the error code for a bad payload. So every error counts as a refusal,
// except those that cannot be the payload's fault.
void check_build(cl_int error, std::string_view call, cl_program program = nullptr,
                 DeviceList devices = {}) {
  if (error == CL_SUCCESS || is_out_of_memory(error) || error == CL_INVALID_CONTEXT ||
      error == CL_INVALID_DEVICE) {
    return check_opencl(error, call);
  }
  Refusal refusal(concat(call, " gave ", opencl_error_name(error)));
  if (program != nullptr) {
    for (cl_device_id device : devices) refusal.build_log += build_log(program, device);
  }
  throw std::move(refusal);
}

cl_uint count_of(DeviceList devices) { return static_cast<cl_uint>(devices.size()); }

template <class T>
std::vector<T> program_list(cl_program program, cl_program_info name) {
  return query_list<T>("clGetProgramInfo", driver_of(program).clGetProgramInfo, program, name);
}

ProgramHandle program_from_binaries(cl_context context, DeviceList devices,
                                    std::span<const ByteView> binaries) {
  std::vector<size_t> sizes;
  std::vector<const uint8_t*> pointers;
  for (const ByteView binary : binaries) {
    sizes.push_back(binary.size());
    pointers.push_back(binary.data());
  }
  std::vector<cl_int> statuses(devices.size());  // not every driver does without them
  cl_int error = CL_SUCCESS;
  ProgramHandle program(driver_of(context).clCreateProgramWithBinary(
      context, count_of(devices), devices.data(), sizes.data(), pointers.data(), statuses.data(),
      &error));
  check_build(error, "clCreateProgramWithBinary");
  return program;
}

ProgramHandle program_from_spirv(cl_context context, cl_device_id device, ByteView module) {
  cl_platform_id platform = platform_of(device);
  auto create = driver_of(context).clCreateProgramWithIL;
  if (create == nullptr || !version_at_least(platform_text(platform, CL_PLATFORM_VERSION), "2.1")) {
    create = reinterpret_cast<decltype(create)>(
        driver_of(context).clGetExtensionFunctionAddressForPlatform(platform,
                                                                    "clCreateProgramWithILKHR"));
  }
  if (create == nullptr) throw Refusal("the OpenCL loader has no clCreateProgramWithIL");
  cl_int error = CL_SUCCESS;
  ProgramHandle program(create(context, module.data(), module.size(), &error));
  check_build(error, "clCreateProgramWithIL");
  return program;
}

ProgramHandle program_from_text(cl_context context, ByteView text) {
  const char* start = text_of(text).data();
  const size_t size = text.size();
  cl_int error = CL_SUCCESS;
  ProgramHandle program(
      driver_of(context).clCreateProgramWithSource(context, 1, &start, &size, &error));
  check_build(error, "clCreateProgramWithSource");
  return program;
}

ProgramHandle create_program(cl_context context, DeviceList devices, const DriverInput& input) {
  if (input.kind == InputKind::kText) return program_from_text(context, input.bytes);
  if (input.kind == InputKind::kSpirv) return program_from_spirv(context, devices[0], input.bytes);
  return program_from_binaries(context, devices,
                               std::vector<ByteView>(devices.size(), ByteView(input.bytes)));
}

ProgramHandle built(ProgramHandle program, DeviceList devices, const std::string& options) {
  check_build(driver_of(program.get())
                  .clBuildProgram(program.get(), count_of(devices), devices.data(), options.c_str(),
                                  nullptr, nullptr),
              "clBuildProgram", program.get(), devices);
  return program;
}

ProgramHandle linked(cl_context context, cl_program object, DeviceList devices,
                     const std::string& options) {
  cl_int error = CL_SUCCESS;
  ProgramHandle program(driver_of(context).clLinkProgram(context, count_of(devices), devices.data(),
                                                         options.c_str(), 1, &object, nullptr,
                                                         nullptr, &error));
  check_build(error, "clLinkProgram", program.get(), devices);
  return program;
}

}  // namespace

std::optional<size_t> position_among(DeviceList devices, cl_device_id device) {
  while (device != nullptr) {
    const auto found = std::ranges::find(devices, device);
    if (found != devices.end()) return static_cast<size_t>(found - devices.begin());
    cl_device_id parent = nullptr;
    optional_device_info(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent);
    device = parent;
  }
  return std::nullopt;
}

ProgramHandle build_input(cl_context context, DeviceList devices, const DriverInput& input) {
  ProgramHandle program = create_program(context, devices, input);
  return input.kind == InputKind::kObject ? linked(context, program.get(), devices, input.options)
                                          : built(std::move(program), devices, input.options);
}

ProgramHandle build_binaries(cl_context context, DeviceList devices,
                             std::span<const ByteView> binaries, const std::string& options) {
  return built(program_from_binaries(context, devices, binaries), devices, options);
}

ProgramHandle compile_input(cl_context context, DeviceList devices, const DriverInput& input) {
  ProgramHandle program = create_program(context, devices, input);
  check_build(driver_of(program.get())
                  .clCompileProgram(program.get(), count_of(devices), devices.data(),
                                    input.options.c_str(), 0, nullptr, nullptr, nullptr, nullptr),
              "clCompileProgram", program.get(), devices);
  return program;
}

std::string build_log(cl_program program, cl_device_id device) {
  return query_text("clGetProgramBuildInfo", [&](size_t size, void* value, size_t* needed) {
    const cl_int error = driver_of(program).clGetProgramBuildInfo(
        program, device, CL_PROGRAM_BUILD_LOG, size, value, needed);
    return is_out_of_memory(error) ? error : CL_SUCCESS;  // a load can do without its log
  });
}

std::vector<std::string> kernel_names(cl_program program) {
  const std::string names =
      query_text("clGetProgramInfo", [&](size_t size, void* value, size_t* needed) {
        const cl_int error = driver_of(program).clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES,
                                                                 size, value, needed);
        // A driver gives this error if it "built" a binary that it did not understand.
        return error == CL_INVALID_PROGRAM_EXECUTABLE ? CL_SUCCESS : error;
      });
  const auto parts = split(names, ";");
  return {parts.begin(), parts.end()};
}

Secret program_binary(cl_program program, cl_device_id device) {
  const auto position =
      position_among(program_list<cl_device_id>(program, CL_PROGRAM_DEVICES), device);
  if (!position)
    fail(CLPACK_ERROR_OPENCL, "the driver does not list the device among its program's");
  // Not every driver skips a null pointer, so each device that has a binary gets room. Intel's CPU
  // runtime fails if one that has none is given any.
  std::vector<Secret> binaries;
  std::vector<uint8_t*> pointers;
  for (const size_t size : program_list<size_t>(program, CL_PROGRAM_BINARY_SIZES)) {
    uint8_t* room = binaries.emplace_back(size).data();
    pointers.push_back(size > 0 ? room : nullptr);
  }
  if (*position >= binaries.size() || binaries[*position].empty()) {
    fail(CLPACK_ERROR_OPENCL, "the driver gives no binary for the program");
  }
  check_opencl(driver_of(program).clGetProgramInfo(program, CL_PROGRAM_BINARIES,
                                                   pointers.size() * sizeof(uint8_t*),
                                                   pointers.data(), nullptr),
               "clGetProgramInfo");
  return std::move(binaries[*position]);
}

}  // namespace clpack::sdk
