#include "sdk/dropin/dispatch.hpp"

#include <array>
#include <atomic>

#include "sdk/drivers/opencl.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk::drop_in {
namespace {

std::atomic<const Calls*> under_the_layer;

template <class Find>
Calls collect_calls(Find find) {
  Calls calls{};
#define CLPACK_FIND(slot, result, name, parameters, arguments) \
  calls.name = reinterpret_cast<decltype(calls.name)>(find(slot, #name));
  CLPACK_DROP_IN_CALLS(CLPACK_FIND)
#undef CLPACK_FIND
  return calls;
}

Calls calls_of_the_loader() {
  opencl();  // throws unless there is a loader with all of OpenCL 1.2
  void* loader = open_opencl_loader();
  return collect_calls([&](cl_uint, const char* name) { return find_symbol(loader, name); });
}

}  // namespace

const clpack_hook* hook_table() {
  static const auto table = [] {
    std::array<clpack_hook, kHookCount> slots{};
#define CLPACK_PLACE(slot, result, name, parameters, arguments) \
  slots[slot] = reinterpret_cast<clpack_hook>(hooked().name);
    CLPACK_DROP_IN_CALLS(CLPACK_PLACE)
#undef CLPACK_PLACE
    return slots;
  }();
  return table.data();
}

const Calls& next() {
  if (const Calls* calls = under_the_layer.load()) return *calls;
  static const Calls loader = calls_of_the_loader();
  return loader;
}

void set_next(const clpack_hook* table, cl_uint count) {
  static const Calls first = collect_calls(
      [&](cl_uint slot, const char*) { return slot < count ? table[slot] : nullptr; });
  pin_library_of(reinterpret_cast<const void*>(table[0]));
  open_opencl_loader();  // in case that function is another layer's
  under_the_layer = &first;
}

bool is_above_another_drop_in() {
  return next().clGetProgramInfo(nullptr, kIsDropInQuery, 0, nullptr, nullptr) == CL_SUCCESS;
}

}  // namespace clpack::sdk::drop_in
