#include "sdk/dropin/dispatch.hpp"

#include <array>
#include <atomic>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk::drop_in {
namespace {

std::atomic<const OpenCl*> under_the_layer;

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

const OpenCl& next() {
  const OpenCl* calls = under_the_layer.load();
  return calls != nullptr ? *calls : opencl();
}

void set_next(const clpack_hook* table, cl_uint count) {
  static const OpenCl first = functions_in(table, count);
  pin_library_of(reinterpret_cast<const void*>(table[0]));
  open_opencl_loader();  // in case that function is another layer's
  under_the_layer = &first;
}

bool is_above_another_drop_in() {
  return next().clGetProgramInfo(nullptr, kIsDropInQuery, 0, nullptr, nullptr) == CL_SUCCESS;
}

}  // namespace clpack::sdk::drop_in
