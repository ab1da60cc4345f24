#include "packer/layer/layer.hpp"

#include <algorithm>

#include "packer/layer/system.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/dropin/as_layer.hpp"
#include "sdk/platform/environment.hpp"

namespace clpack::layer {

cl_icd_dispatch below;

const sdk::Path& shared_folder() {
  static const auto* const folder =
      new sdk::Path(sdk::path_from_utf8(sdk::environment_variable(kFolderVariable)));
  return *folder;
}

void send_event(EventKind kind, const std::string& text, const std::string& subject) {
  append_to_events(shared_folder(), encode_event({kind, text, subject}));
}

namespace {

#define CLPACK_CHECK_SLOT(slot, result, name, parameters, arguments) \
  static_assert(offsetof(cl_icd_dispatch, name) == (slot) * sizeof(clpack_hook));
CLPACK_DROP_IN_CALLS(CLPACK_CHECK_SLOT)
#undef CLPACK_CHECK_SLOT

Settings read_settings() {
  try {
    return Settings::decode(
        sdk::text_of(sdk::read_file(shared_folder() / kSettingsFile, sdk::limits::kIndexSize)));
  } catch (...) {
    report_lost_events(shared_folder());  // the loader goes on without the layer
    throw;
  }
}

cl_icd_dispatch start_layer(const clpack_hook* next, cl_uint count) {
  const Settings settings = read_settings();
  // ocl-icd cuts the variable short as it reads it, and child processes need all of it.
  if (sdk::environment_variable("OPENCL_LAYERS") != settings.layers) {
    sdk::change_environment({{"OPENCL_LAYERS", settings.layers}});
  }

  std::memcpy(&below, next, count * sizeof(clpack_hook));
  if (!settings.disguise.empty()) add_option_filter();
  drop_in::set_next(reinterpret_cast<const clpack_hook*>(&below), count);
  drop_in::become_commands_drop_in();
  cl_icd_dispatch calls{};
  if (settings.pack.empty()) {
    add_recorder(calls, settings);
  } else {
    add_drop_in(calls, settings);
    if (settings.tolerance) add_comparison(calls, settings);
  }
  if (!settings.disguise.empty()) add_disguise(calls, settings.disguise);
  send_event(EventKind::kStarted);
  return calls;
}

// A process may have several loaders. They all get the table that was made for the first.
cl_int init_layer(cl_uint count, const clpack_hook* next, cl_uint* call_count,
                  const cl_icd_dispatch** calls) {
  return drop_in::guarded_call([&] {
    *call_count = std::min<cl_uint>(count, sizeof(cl_icd_dispatch) / sizeof(clpack_hook));
    static const cl_icd_dispatch table = start_layer(next, *call_count);
    *calls = &table;
    return CL_SUCCESS;
  });
}

}  // namespace
}  // namespace clpack::layer

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_uint name, size_t size,
                                                                void* value, size_t* needed) {
  return clpack::sdk::drop_in::layer_info(name, size, value, needed);
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, const clpack_hook* next,
                                                             cl_uint* call_count,
                                                             const cl_icd_dispatch** calls) {
  return clpack::layer::init_layer(count, next, call_count, calls);
}

// Khronos's loader asks for this one alone, from v2026.05.29 on. No property is defined yet.
extern "C" [[gnu::visibility("default")]] cl_int clInitLayerWithProperties(
    cl_uint count, const clpack_hook* next, cl_uint* call_count, const cl_icd_dispatch** calls,
    const cl_ulong* /*properties*/) {
  return clpack::layer::init_layer(count, next, call_count, calls);
}
