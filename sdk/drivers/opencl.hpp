// Calling OpenCL. The loader is found at run time, so that a product still starts where there is
// none.
#pragma once

#include <clpack/drop_in.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "sdk/base/failure.hpp"
#include "sdk/drivers/device.hpp"
#include "sdk/drivers/opencl_names.hpp"

namespace clpack::sdk {

// The calls that the SDK makes beyond those that its drop-in answers, each with its place in a
// dispatch table.
#define CLPACK_OTHER_CALLS(X)                      \
  X(0, clGetPlatformIDs)                           \
  X(1, clGetPlatformInfo)                          \
  X(2, clGetDeviceIDs)                             \
  X(3, clGetDeviceInfo)                            \
  X(4, clCreateContext)                            \
  X(6, clRetainContext)                            \
  X(7, clReleaseContext)                           \
  X(8, clGetContextInfo)                           \
  X(9, clCreateCommandQueue)                       \
  X(11, clReleaseCommandQueue)                     \
  X(107, clGetExtensionFunctionAddressForPlatform) \
  X(138, clCreateProgramWithIL)

// The functions of a loader, a driver or a layer. One that it lacks is null.
struct OpenCl {
// NOLINTBEGIN(bugprone-macro-parentheses): they declare members.
#define CLPACK_DECLARE(slot, result, name, parameters, arguments) \
  result(CL_API_CALL* name) parameters = nullptr;
#define CLPACK_DECLARE_OTHER(slot, name) decltype(&::name) name = nullptr;
  // NOLINTEND(bugprone-macro-parentheses)
  CLPACK_DROP_IN_CALLS(CLPACK_DECLARE)
  CLPACK_OTHER_CALLS(CLPACK_DECLARE_OTHER)
#undef CLPACK_DECLARE
#undef CLPACK_DECLARE_OTHER
};

// `find` is given each function's slot and name.
template <class Find>
OpenCl collect_functions(Find find) {
  OpenCl functions;
#define CLPACK_FIND_OTHER(slot, name) \
  functions.name = reinterpret_cast<decltype(functions.name)>(find(slot, #name));
#define CLPACK_FIND(slot, result, name, parameters, arguments) CLPACK_FIND_OTHER(slot, name)
  CLPACK_DROP_IN_CALLS(CLPACK_FIND)
  CLPACK_OTHER_CALLS(CLPACK_FIND_OTHER)
#undef CLPACK_FIND
#undef CLPACK_FIND_OTHER
  return functions;
}

// How many slots of a dispatch table OpenCL 1.2 and 2.1 promise.
constexpr cl_uint kSlotsOf12 = 108;
constexpr cl_uint kSlotsOf21 = 139;

// From a dispatch table of `count` slots.
inline OpenCl functions_in(const clpack_hook* table, cl_uint count) {
  return collect_functions(
      [&](cl_uint slot, const char* /*name*/) { return slot < count ? table[slot] : nullptr; });
}

// The loader's, which has all of OpenCL 1.2. Throws CLPACK_ERROR_NO_OPENCL.
const OpenCl& opencl();

// The driver's own, for one of its platforms, devices, contexts or programs. Code must go through
// these. They are the loader's unless find_driver_of has found that driver's table.
const OpenCl& driver_of(const void* object);
void find_driver_of(cl_device_id device);

// "CL_INVALID_BINARY (-42)".
std::string opencl_error_name(cl_int error);

bool is_out_of_memory(cl_int error);

// CL_OUT_OF_RESOURCES, which drivers also give for a binary that they cannot use.
class OutOfResources : public Failure {
 public:
  explicit OutOfResources(const std::string& message)
      : Failure(CLPACK_ERROR_OUT_OF_MEMORY, message) {}
};

// Throws CLPACK_ERROR_OUT_OF_MEMORY or CLPACK_ERROR_OPENCL, naming `call`.
void check_opencl(cl_int error, std::string_view call);

// A list from any of the clGet*Info calls, which gets `arguments` before its last three.
template <class T, class Query, class... Arguments>
std::vector<T> query_list(std::string_view call, Query query, Arguments... arguments) {
  size_t size = 0;
  check_opencl(query(arguments..., 0, nullptr, &size), call);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  constexpr size_t kItemSize = sizeof(T);
  std::vector<T> list(size / kItemSize);
  if (list.empty()) return list;
  check_opencl(query(arguments..., list.size() * kItemSize, list.data(), nullptr), call);
  return list;
}

// The same for a string.
template <class Query, class... Arguments>
std::string query_text(std::string_view call, Query query, Arguments... arguments) {
  const std::vector<char> text = query_list<char>(call, query, arguments...);
  return {text.begin(), std::ranges::find(text, '\0')};
}

cl_platform_id platform_of(cl_device_id device);
std::string platform_text(cl_platform_id platform, cl_platform_info name);

std::vector<cl_platform_id> all_platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform);

// Every device of every platform. This starts the drivers.
std::vector<cl_device_id> all_devices();

// A property that not every device has: false if this one lacks it.
bool optional_device_info(cl_device_id device, cl_device_info name, size_t size, void* value);

Device identify(cl_device_id id);

}  // namespace clpack::sdk
