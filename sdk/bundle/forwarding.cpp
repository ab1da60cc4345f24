// These must come before OpenCL's headers, which declare what this file defines.
#ifdef _WIN32
#define CL_API_ENTRY __declspec(dllexport)
#else
#define CL_API_ENTRY __attribute__((visibility("default")))
#endif
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS

#include "sdk/bundle/forwarding.hpp"

#include <CL/cl_icd.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "sdk/bundle/loader_functions.hpp"

// By this export, open_opencl_loader() tells a bundle from a real loader.
extern "C" CL_API_ENTRY const char* clpack_bundle_version() { return CLPACK_VERSION; }

namespace clpack::sdk::bundle {
namespace {

struct LoaderCalls : cl_icd_dispatch {
  // From OpenCL 3.1, which most systems' headers do not have yet.
  // NOLINTNEXTLINE(readability-identifier-naming)
  cl_int(CL_API_CALL* clGetKernelSuggestedLocalWorkSize)(cl_command_queue, cl_kernel, cl_uint,
                                                         const size_t*, const size_t*, size_t*);
};

const LoaderCalls& started_calls() noexcept;

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(CL_API_CALL*)(Parameters...)> {
  using Result = Returned;
  template <size_t Position>
  using Parameter = std::tuple_element_t<Position, std::tuple<Parameters...>>;

  template <auto Member>
  static Result CL_API_CALL start_and_call(Parameters... arguments) {
    return (started_calls().*Member)(arguments...);
  }

  // A function that gives an object has its error code as its last parameter, if anywhere.
  static Result CL_API_CALL missing([[maybe_unused]] Parameters... arguments) {
    if constexpr (std::is_same_v<Result, cl_int>) {
      return CL_INVALID_OPERATION;
    } else {
      constexpr size_t kLast = sizeof...(Parameters) - 1;
      if constexpr (std::is_same_v<Parameter<kLast>, cl_int*>) {
        if (cl_int* error = std::get<kLast>(std::tuple(arguments...))) {
          *error = CL_INVALID_OPERATION;
        }
      }
      return Result();
    }
  }
};

#define CLPACK_SIGNATURE(name) Signature<decltype(LoaderCalls::name)>

constexpr LoaderCalls kFirstCalls = [] {
  LoaderCalls calls{};
#define CLPACK_SET(name, count) \
  calls.name = CLPACK_SIGNATURE(name)::start_and_call<&LoaderCalls::name>;
  CLPACK_LOADER_FUNCTIONS(CLPACK_SET)
#undef CLPACK_SET
  return calls;
}();

// Since it is never null, an exported function is one jump, with no test of whether we have
// started.
constinit std::atomic<const LoaderCalls*> current_calls = &kFirstCalls;

// As a loader answers when no driver is installed.
cl_int CL_API_CALL no_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platforms != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  if (count != nullptr) *count = 0;
  return CL_PLATFORM_NOT_FOUND_KHR;
}

void put_hooks_in_front(cl_icd_dispatch& calls) {
  std::array<clpack_hook, sizeof calls / sizeof(clpack_hook)> slots{};
  std::memcpy(slots.data(), &calls, sizeof calls);
  const DispatchTable hooks = start_hooks(slots);
  for (size_t slot = 0; slot < std::min(slots.size(), hooks.size()); ++slot) {
    if (hooks[slot] != nullptr) slots[slot] = hooks[slot];
  }
  std::memcpy(&calls, slots.data(), sizeof calls);
}

LoaderCalls find_calls() noexcept {
  LoaderCalls calls{};
  try {
    if (void* loader = open_opencl_loader()) {
#define CLPACK_FIND(name, count) find_function(loader, #name, calls.name);
      CLPACK_LOADER_FUNCTIONS(CLPACK_FIND)
#undef CLPACK_FIND
      put_hooks_in_front(calls);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the application's own kernels still work.
  }
  if (calls.clGetPlatformIDs == nullptr) calls.clGetPlatformIDs = no_platforms;
#define CLPACK_FILL(name, count) \
  if (calls.name == nullptr) calls.name = CLPACK_SIGNATURE(name)::missing;
  CLPACK_LOADER_FUNCTIONS(CLPACK_FILL)
#undef CLPACK_FILL
  return calls;
}

const LoaderCalls& started_calls() noexcept {
  static const LoaderCalls calls = find_calls();
  current_calls.store(&calls, std::memory_order_release);
  return calls;
}

}  // namespace

// CLPACK_LIST_3(M, name) is M(name, 0), M(name, 1), M(name, 2).
#define CLPACK_LIST_0(M, name)
#define CLPACK_LIST_1(M, name) M(name, 0)
#define CLPACK_LIST_2(M, name) CLPACK_LIST_1(M, name), M(name, 1)
#define CLPACK_LIST_3(M, name) CLPACK_LIST_2(M, name), M(name, 2)
#define CLPACK_LIST_4(M, name) CLPACK_LIST_3(M, name), M(name, 3)
#define CLPACK_LIST_5(M, name) CLPACK_LIST_4(M, name), M(name, 4)
#define CLPACK_LIST_6(M, name) CLPACK_LIST_5(M, name), M(name, 5)
#define CLPACK_LIST_7(M, name) CLPACK_LIST_6(M, name), M(name, 6)
#define CLPACK_LIST_8(M, name) CLPACK_LIST_7(M, name), M(name, 7)
#define CLPACK_LIST_9(M, name) CLPACK_LIST_8(M, name), M(name, 8)
#define CLPACK_LIST_10(M, name) CLPACK_LIST_9(M, name), M(name, 9)
#define CLPACK_LIST_11(M, name) CLPACK_LIST_10(M, name), M(name, 10)
#define CLPACK_LIST_12(M, name) CLPACK_LIST_11(M, name), M(name, 11)
#define CLPACK_LIST_13(M, name) CLPACK_LIST_12(M, name), M(name, 12)
#define CLPACK_LIST_14(M, name) CLPACK_LIST_13(M, name), M(name, 13)

#define CLPACK_PARAMETER(name, position) CLPACK_SIGNATURE(name)::Parameter<position> a##position
#define CLPACK_ARGUMENT(name, position) a##position
#define CLPACK_EXPORT(name, count)                                         \
  extern "C" CL_API_ENTRY CLPACK_SIGNATURE(name)::Result CL_API_CALL name( \
      CLPACK_LIST_##count(CLPACK_PARAMETER, name)) {                       \
    return current_calls.load(std::memory_order_acquire)                   \
        ->name(CLPACK_LIST_##count(CLPACK_ARGUMENT, name));                \
  }
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the macro numbers them.
CLPACK_LOADER_FUNCTIONS(CLPACK_EXPORT)

}  // namespace clpack::sdk::bundle
