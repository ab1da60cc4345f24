#include "sdk/dropin/as_layer.hpp"

#include <mutex>
#include <utility>

#include "sdk/base/lasting.hpp"
#include "sdk/base/text.hpp"
#include "sdk/dropin/call_results.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk::drop_in {
namespace {

constexpr const char* kLayersVariable = "OPENCL_LAYERS";

bool is_commands_drop_in = false;

struct LayerRequest {
  std::mutex mutex;
  std::string library;  // empty unless it is in OPENCL_LAYERS
};

}  // namespace

void request_layer(clpack_hook entry_point) {
  const std::string library = pin_library_of(reinterpret_cast<const void*>(entry_point));
  auto& request = lasting<LayerRequest>();
  const std::lock_guard lock(request.mutex);
  if (library.empty() || !request.library.empty()) return;
  request.library = library;
  // The last layer is the nearest to the application, so the others see only the driver's objects.
  const std::string others = environment_variable(kLayersVariable);
  change_environment(
      {{kLayersVariable, others.empty() ? library : concat(others, kPathListSeparator, library)}});
}

void withdraw_layer_request() {
  auto& request = lasting<LayerRequest>();
  const std::lock_guard lock(request.mutex);
  // A bare soname means nothing to a child, and still serves a loader that starts later.
  if (!path_from_utf8(request.library).has_parent_path()) return;
  const std::string layers = environment_variable(kLayersVariable);
  const std::string_view separator(&kPathListSeparator, 1);
  std::vector<std::string_view> others = split(layers, separator);
  std::erase(others, std::exchange(request.library, {}));
  change_environment(
      {{kLayersVariable, others.empty() ? std::nullopt : std::optional(join(others, separator))}});
}

bool yields_to_command() {
  static const bool is_under_command = !environment_variable(kCommandVariable).empty();
  return is_under_command && !is_commands_drop_in;
}

void become_commands_drop_in() { is_commands_drop_in = true; }

cl_int layer_info(cl_uint name, size_t size, void* value, size_t* needed) {
  // From cl_layer.h, which older OpenCL headers lack.
  constexpr cl_uint kLayerApiVersion = 0x4240;
  constexpr cl_uint kVersion100 = 100;
  return name == kLayerApiVersion ? InfoOutput{size, value, needed}.one(kVersion100)
                                  : CL_INVALID_VALUE;
}

}  // namespace clpack::sdk::drop_in
