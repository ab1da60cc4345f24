#include "sdk/drivers/opencl.hpp"

#include "sdk/base/failure.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

constexpr cl_int kNoPlatforms = -1001;  // CL_PLATFORM_NOT_FOUND_KHR

OpenCl load_opencl() {
  void* loader = open_opencl_loader();
  if (loader == nullptr) {
    fail(CLPACK_ERROR_NO_OPENCL,
         "this machine has no OpenCL loader; install the device's OpenCL driver");
  }
  const auto find = [&](cl_uint slot, const char* name) {
    void* function = find_symbol(loader, name);
    if (function == nullptr && slot < kSlotsOf12) {
      fail(CLPACK_ERROR_NO_OPENCL, "the OpenCL loader is older than 1.2: it has no ", name);
    }
    return function;
  };
  return collect_functions(find);
}

const char* known_error_name(cl_int error) {
#define CLPACK_NAME(code) \
  case code:              \
    return #code;
  switch (error) {
    CLPACK_NAME(CL_DEVICE_NOT_AVAILABLE)
    CLPACK_NAME(CL_COMPILER_NOT_AVAILABLE)
    CLPACK_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    CLPACK_NAME(CL_OUT_OF_RESOURCES)
    CLPACK_NAME(CL_OUT_OF_HOST_MEMORY)
    CLPACK_NAME(CL_BUILD_PROGRAM_FAILURE)
    CLPACK_NAME(CL_COMPILE_PROGRAM_FAILURE)
    CLPACK_NAME(CL_LINK_PROGRAM_FAILURE)
    CLPACK_NAME(CL_INVALID_VALUE)
    CLPACK_NAME(CL_INVALID_PLATFORM)
    CLPACK_NAME(CL_INVALID_DEVICE)
    CLPACK_NAME(CL_INVALID_CONTEXT)
    CLPACK_NAME(CL_INVALID_BINARY)
    CLPACK_NAME(CL_INVALID_BUILD_OPTIONS)
    CLPACK_NAME(CL_INVALID_PROGRAM)
    CLPACK_NAME(CL_INVALID_PROGRAM_EXECUTABLE)
    CLPACK_NAME(CL_INVALID_OPERATION)
    CLPACK_NAME(CL_INVALID_LINKER_OPTIONS)
    default:
      return "OpenCL error";
  }
#undef CLPACK_NAME
}

// `query` is clGetPlatformIDs or clGetDeviceIDs, less its first arguments.
template <class Handle, class Query>
std::vector<Handle> list_handles(std::string_view call, cl_int none, Query query) {
  cl_uint count = 0;
  const cl_int error = query(0, nullptr, &count);
  if (error == none) return {};
  check_opencl(error, call);
  std::vector<Handle> handles(count);
  if (count > 0) check_opencl(query(count, handles.data(), nullptr), call);
  return handles;
}

}  // namespace

const OpenCl& opencl() {
  static const OpenCl functions = load_opencl();
  return functions;
}

std::string opencl_error_name(cl_int error) {
  return concat(known_error_name(error), " (", error, ")");
}

bool is_out_of_memory(cl_int error) {
  return error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES ||
         error == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void check_opencl(cl_int error, std::string_view call) {
  if (error == CL_SUCCESS) return;
  const std::string message = concat(call, " failed with ", opencl_error_name(error));
  if (error == CL_OUT_OF_RESOURCES) throw OutOfResources(message);
  fail(is_out_of_memory(error) ? CLPACK_ERROR_OUT_OF_MEMORY : CLPACK_ERROR_OPENCL, message);
}

cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  check_opencl(driver_of(device).clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                                 &platform, nullptr),
               "clGetDeviceInfo");
  return platform;
}

std::string platform_text(cl_platform_id platform, cl_platform_info name) {
  return query_text("clGetPlatformInfo", driver_of(platform).clGetPlatformInfo, platform, name);
}

std::vector<cl_platform_id> all_platforms() {
  return list_handles<cl_platform_id>("clGetPlatformIDs", kNoPlatforms, opencl().clGetPlatformIDs);
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  return list_handles<cl_device_id>(
      "clGetDeviceIDs", CL_DEVICE_NOT_FOUND, [&](cl_uint room, cl_device_id* ids, cl_uint* count) {
        return opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
      });
}

std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> all;
  for (cl_platform_id one : all_platforms()) std::ranges::copy(devices_of(one), back_inserter(all));
  return all;
}

bool optional_device_info(cl_device_id device, cl_device_info name, size_t size, void* value) {
  const cl_int error = driver_of(device).clGetDeviceInfo(device, name, size, value, nullptr);
  if (error == CL_INVALID_VALUE) return false;
  check_opencl(error, "clGetDeviceInfo");
  return true;
}

}  // namespace clpack::sdk
