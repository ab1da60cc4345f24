// A driver that stands for the real one in CLPACK_LAYER_DRIVER. It watches what reaches that
// driver, and makes it misbehave. An OpenCL layer could not, since the SDK goes past layers.
//
// It hands out the real driver's objects, and puts its hooks into their dispatch table.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/support/layer/control.hpp"

namespace layer {
namespace {

cl_icd_dispatch driver;
cl_icd_dispatch hooks;
std::atomic<decltype(&clCreateProgramWithIL)> core_il;
std::atomic<decltype(&clCreateProgramWithIL)> extension_il;

// What a hook has to add to the record of the call that it is in.
// Not a string itself: a host's static destructors call OpenCL after a thread's own are gone.
thread_local std::string* call_detail = nullptr;

std::atomic<int> calls_under_way;

struct CallUnderWay {
  CallUnderWay() { ++calls_under_way; }
  CallUnderWay(const CallUnderWay&) = delete;
  CallUnderWay& operator=(const CallUnderWay&) = delete;
  ~CallUnderWay() { --calls_under_way; }
};

cl_int answer(std::string_view bytes, size_t size, void* value, size_t* size_out) {
  if (value != nullptr && size < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size_out != nullptr) *size_out = bytes.size();
  return CL_SUCCESS;
}

template <auto Query, class Object>
cl_int overridden_info(Object object, cl_uint name, size_t size, void* value, size_t* size_out) {
  *call_detail = std::to_string(name);
  const auto file = rule("info " + *call_detail);
  if (!file) return (driver.*Query)(object, name, size, value, size_out);
  return answer(read_file(*file), size, value, size_out);
}

// Builds from other source instead, so that the driver never has a copy of the payload.
cl_program create_replacement(cl_context context, cl_int* error) {
  const std::string source = read_file("replacement");
  const char* text = source.c_str();
  return driver.clCreateProgramWithSource(context, 1, &text, nullptr, error);
}

cl_program create_with_source(cl_context context, cl_uint count, const char** texts,
                              const size_t* sizes, cl_int* error) {
  const bool has_size = sizes != nullptr && sizes[0] != 0;
  *call_detail = save_payload(has_size ? std::string_view(texts[0], sizes[0]) : texts[0]);
  if (rule("replacement")) return create_replacement(context, error);
  return driver.clCreateProgramWithSource(context, count, texts, sizes, error);
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                              cl_int* error) {
  bool refused = false;
  for (cl_uint i = 0; i < count; ++i) {
    const std::string_view binary(reinterpret_cast<const char*>(binaries[i]), sizes[i]);
    *call_detail += save_payload(binary) + " ";
    const bool refuse = rule("refuse_binaries") || (rule("macos") && is_marked(binary));
    if (statuses != nullptr) statuses[i] = refuse ? CL_INVALID_BINARY : CL_SUCCESS;
    refused = refused || refuse;
  }
  if (refused) {
    *error = CL_INVALID_BINARY;
    return nullptr;
  }
  if (rule("replacement")) return create_replacement(context, error);
  return driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                          error);
}

template <auto& Create>
cl_program create_with_il(cl_context context, const void* module, size_t size, cl_int* error) {
  *call_detail = save_payload({static_cast<const char*>(module), size});
  if (rule("replacement")) return create_replacement(context, error);
  const decltype(&clCreateProgramWithIL) create = Create;
  return create(context, module, size, error);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* user) {
  if (options != nullptr) *call_detail = options;
  return driver.clBuildProgram(program, count, devices, options, notify, user);
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                  void* value, size_t* size_out) {
  if (const auto file = rule("info " + std::to_string(name))) {
    return answer(read_file(*file), size, value, size_out);
  }
  return driver.clGetProgramBuildInfo(program, device, name, size, value, size_out);
}

// As on macOS 10.14, a binary that is saved after a build or a link will not load again.
void mark_executables(cl_program program, const char* const* binaries, size_t count) {
  std::vector<cl_device_id> devices(count);
  std::vector<size_t> sizes(count);
  driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), devices.data(),
                          nullptr);
  driver.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes.data(),
                          nullptr);
  for (size_t i = 0; i < count; ++i) {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    driver.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BINARY_TYPE, sizeof type, &type,
                                 nullptr);
    if (binaries[i] != nullptr && type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT) {
      mark({binaries[i], sizes[i]});
    }
  }
}

cl_int program_info(cl_program program, cl_program_info name, size_t size, void* value,
                    size_t* size_out) {
  const cl_int error =
      overridden_info<&cl_icd_dispatch::clGetProgramInfo>(program, name, size, value, size_out);
  if (error == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr && rule("macos")) {
    mark_executables(program, static_cast<const char* const*>(value), size / sizeof(char*));
  }
  return error;
}

// Wraps a function with fault injection and logging. `Line` gives each use its own statics.
template <int Line, class Result, class... Arguments>
auto watched(const char* function, Result(CL_API_CALL* next)(Arguments...)) {
  static const char* const name = function;
  static const auto call = next;
  return +[](Arguments... given) -> Result {
    const CallUnderWay call_under_way;
    std::tuple arguments(given...);
    std::string detail;
    std::string* const outer_detail = std::exchange(call_detail, &detail);
    cl_int error = injected_error(name);
    const void* program = nullptr;
    Result result{};
    if constexpr (std::is_pointer_v<Result>) {
      cl_int* error_out = std::exchange(std::get<sizeof...(Arguments) - 1>(arguments), &error);
      if (error == CL_SUCCESS) result = std::apply(call, arguments);
      if (error_out != nullptr) *error_out = error;
      if constexpr (std::is_same_v<Result, cl_program>) program = result;
    } else {
      if (error == CL_SUCCESS) error = std::apply(call, arguments);
      result = error;
      if constexpr (std::is_same_v<std::tuple_element_t<0, decltype(arguments)>, cl_program>) {
        program = std::get<0>(arguments);
      }
    }
    call_detail = outer_detail;
    record(name, error, program, detail);
    return result;
  };
}

// Before OpenCL 2.1, SPIR-V goes through a function that the loader knows nothing of.
void* extension_function(cl_platform_id platform, const char* name) {
  const CallUnderWay call_under_way;
  void* found = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (found == nullptr || std::string_view(name) != "clCreateProgramWithILKHR") return found;
  extension_il = reinterpret_cast<decltype(&clCreateProgramWithIL)>(found);
  return reinterpret_cast<void*>(
      watched<__LINE__>("clCreateProgramWithIL", create_with_il<extension_il>));
}

void install_hooks() {
  hooks = driver;
  core_il = driver.clCreateProgramWithIL;
  hooks.clGetPlatformInfo = overridden_info<&cl_icd_dispatch::clGetPlatformInfo>;
  hooks.clGetDeviceInfo = overridden_info<&cl_icd_dispatch::clGetDeviceInfo>;
  hooks.clCreateProgramWithSource = create_with_source;
  hooks.clCreateProgramWithBinary = create_with_binary;
  hooks.clCreateProgramWithIL = create_with_il<core_il>;
  hooks.clGetExtensionFunctionAddressForPlatform = extension_function;
  hooks.clBuildProgram = build;
  hooks.clGetProgramBuildInfo = build_info;
  hooks.clGetProgramInfo = program_info;

#define WATCH(name) hooks.name = watched<__LINE__>(#name, hooks.name)
  WATCH(clGetPlatformInfo);
  WATCH(clGetDeviceIDs);
  WATCH(clGetDeviceInfo);
  WATCH(clCreateContext);
  WATCH(clGetContextInfo);
  WATCH(clRetainContext);
  WATCH(clReleaseContext);
  WATCH(clCreateProgramWithSource);
  WATCH(clCreateProgramWithBinary);
  WATCH(clCreateProgramWithIL);
  WATCH(clBuildProgram);
  WATCH(clCompileProgram);
  WATCH(clLinkProgram);
  WATCH(clGetProgramInfo);
  WATCH(clGetProgramBuildInfo);
  WATCH(clRetainProgram);
  WATCH(clReleaseProgram);
  WATCH(clCreateKernel);
  WATCH(clGetKernelArgInfo);
  WATCH(clGetKernelWorkGroupInfo);
  WATCH(clReleaseKernel);
#undef WATCH
  // These two may mark the table as one of cl_khr_icd 2, whose slots a caller need not use.
  hooks.clGetPlatformIDs = nullptr;
  hooks.clUnloadCompiler = nullptr;
}

void* real_function(const char* name) {
  static void* const library = dlopen(std::getenv("CLPACK_LAYER_DRIVER"), RTLD_LAZY);
  if (library == nullptr) std::abort();
  const auto find =
      reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  return find(name);
}

void take_over(cl_platform_id platform) {
  // The table of an older driver ends here.
  constexpr size_t kSize = offsetof(cl_icd_dispatch, clCreateProgramWithIL) + sizeof(void*);
  char* table = *reinterpret_cast<char**>(platform);
  std::memcpy(&driver, table, kSize);
  install_hooks();
  const size_t into_page = reinterpret_cast<uintptr_t>(table) % getpagesize();
  mprotect(table - into_page, into_page + kSize, PROT_READ | PROT_WRITE);
  std::memcpy(table, &hooks, kSize);
  record("loaded", CL_SUCCESS);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const auto real =
      reinterpret_cast<decltype(&list_platforms)>(real_function("clIcdGetPlatformIDsKHR"));
  const cl_int error = real(room, platforms, count);
  if (error == CL_SUCCESS && room > 0 && driver.clGetPlatformInfo == nullptr)
    take_over(platforms[0]);
  return error;
}

cl_int platform_info(cl_platform_id platform, cl_uint name, size_t size, void* value,
                     size_t* size_out) {
  return driver.clGetPlatformInfo(platform, name, size, value, size_out);
}

}  // namespace
}  // namespace layer

extern "C" [[gnu::visibility("default")]] bool is_inside_opencl() {
  return layer::calls_under_way > 0;
}

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(
    const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(layer::list_platforms);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(layer::platform_info) : nullptr;
}
