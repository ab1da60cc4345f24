#include "sdk/drivers/driver_caches.hpp"

#include <algorithm>
#include <mutex>

#include "sdk/base/failure.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/process_folder.hpp"

namespace clpack::sdk {
namespace {

// "<proof>:<folder>". The environment is all that two copies of the SDK in one process share, so
// this format never changes.
constexpr const char* kFolderVariable = "CLPACK_DRIVER_CACHES";

struct Protection {
  std::mutex mutex;
  Path folder;          // empty until the drivers are protected
  std::string failure;  // why they are not
};

// Never destroyed, because a host's static destructors may still load programs.
Protection& protection() {
  static auto* const state = new Protection;
  return *state;
}

std::optional<Path> folder_of_another_copy() {
  const std::string value = environment_variable(kFolderVariable);
  const size_t colon = value.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const ProcessFolder folder{path_from_utf8(value.substr(colon + 1)), value.substr(0, colon)};
  return is_held_here(folder) ? std::optional(folder.path) : std::nullopt;
}

bool has_started(const Vendor& vendor, const std::vector<std::string>& loaded) {
  return std::ranges::any_of(vendor.libraries(), [&](std::string_view part) {
    return std::ranges::any_of(loaded,
                               [&](const std::string& name) { return contains(name, part); });
  });
}

// A driver that has started keeps its variables as it read them, so the environment always tells
// where each driver writes.
Path redirect_drivers() {
  const ProcessFolder folder = make_process_folder();
  const std::vector<std::string> loaded = loaded_libraries();
  for (const Vendor* vendor : known_vendors()) {
    if (has_started(*vendor, loaded)) continue;
    for (const auto& [name, value] : vendor->cache_settings(folder.path)) {
      set_environment_variable(name, value);
    }
  }
  set_environment_variable(kFolderVariable, concat(folder.proof, ':', to_utf8(folder.path)));
  return folder.path;
}

}  // namespace

void protect_driver_caches() {
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (!state.folder.empty()) return;
  try {
    const std::optional<Path> shared = folder_of_another_copy();
    state.folder = shared ? *shared : redirect_drivers();
  } catch (const Failure& failure) {
    state.failure = failure.what();
    fail(CLPACK_ERROR_DRIVER_CACHE, "the drivers' caches cannot be protected: ", state.failure);
  }
}

std::string driver_cache_risk(const Device& device, schema::Form form) {
  const Vendor& vendor = vendor_of(device);
  if (!vendor.writes_to_disk(form, device)) return {};

  constexpr std::string_view kRisk = "the driver would write the decrypted code to disk, because ";
  constexpr std::string_view kWayOut =
      "; or, to accept that, open the pack with CLPACK_OPEN_ALLOW_DRIVER_CACHES";
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (state.folder.empty() && !state.failure.empty()) {
    return concat(kRisk, "clpack ", state.failure, kWayOut);
  }
  const std::vector<EnvironmentSetting> settings = vendor.cache_settings(state.folder);
  if (settings.empty()) return concat(kRisk, "it has no setting that prevents it", kWayOut);
  for (const auto& [name, value] : settings) {
    if (!state.folder.empty() && environment_variable(name) == value) continue;
    return concat(kRisk, "it started before the pack was opened (or ", name,
                  " was changed since). Call clpack_protect_driver_caches() at the top of main, "
                  "before any OpenCL call",
                  kWayOut);
  }
  // Once a cleaner has removed the folder, another user can make one of the same name.
  const auto uses_folder = [&](const auto& one) {
    return contains(one.value, to_utf8(state.folder));
  };
  if (std::ranges::none_of(settings, uses_folder)) return {};
  const std::string problem = private_folder_problem(state.folder);
  if (problem.empty()) return {};
  return concat(kRisk, "its private folder was removed or changed (", problem,
                "). Restart the product", kWayOut);
}

}  // namespace clpack::sdk
