#include "sdk/drivers/driver_caches.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "sdk/base/failure.hpp"
#include "sdk/base/lasting.hpp"
#include "sdk/drivers/settings.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/process_folder.hpp"

namespace clpack::sdk {
namespace {

// Two copies of the SDK in one process, perhaps of different versions, share state through these
// two variables. So their names and formats must never change.
//
// The private folder, as "<ProcessFolder::proof>:<path>".
constexpr const char* kFolderVariable = "CLPACK_DRIVER_CACHES";
// "read:", then the names of the variables whose override a driver has read, and which now have the
// user's value again. It is set at the first load.
constexpr const char* kReadVariable = "CLPACK_DRIVER_SETTINGS";

// The disk space that a build needs is a multiple of the code's size, plus kLeastRoom.
constexpr uint64_t kFilesPerByteOfCode = 4;
constexpr uint64_t kLeastRoom = uint64_t{1} << 20;

constexpr std::array kLasting = {ReadAt::kStart, ReadAt::kAnyTime};
constexpr std::array kOnlyAtStart = {ReadAt::kStart};
constexpr std::array kOnlyInBuilds = {ReadAt::kEachBuild};

struct Protection {
  std::mutex mutex;
  bool is_on = false;
  Path folder;          // empty if there is none
  std::string failure;  // why there is none
  std::set<const Vendor*> restored;
  std::map<const Vendor*, size_t> builds;  // how many are under way
};

// Those of the driver's dump settings, and perhaps its cache settings, that it reads at `times`.
DriverSettings settings_of(const DiskPolicy& policy, std::span<const ReadAt> times,
                           bool with_cache = true) {
  DriverSettings settings;
  const auto is_wanted = [&](const auto& one) { return std::ranges::count(times, one.read) != 0; };
  std::ranges::copy_if(policy.dump_settings, back_inserter(settings), is_wanted);
  if (with_cache) std::ranges::copy_if(policy.cache_settings, back_inserter(settings), is_wanted);
  return settings;
}

bool has_started(const DiskPolicy& policy, const std::vector<std::string>& loaded) {
  return std::ranges::any_of(split(policy.libraries, " "), [&](std::string_view part) {
    return std::ranges::any_of(loaded, [&](const auto& name) { return contains(name, part); });
  });
}

bool would_write(const DiskPolicy& policy, InputKind kind) {
  switch (policy.writes) {
    case Writes::kWhatItCompiles:
      return kind != InputKind::kMachineCode && kind != InputKind::kBinary;
    case Writes::kAllButMachineCode:
      return kind != InputKind::kMachineCode;
    default:
      return policy.writes == Writes::kEverything;
  }
}

std::optional<Path> folder_of_another_copy() {
  const std::string value = environment_variable(kFolderVariable);
  const size_t colon = value.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const ProcessFolder folder{path_from_utf8(value.substr(colon + 1)), value.substr(0, colon)};
  return is_held_here(folder) ? std::optional(folder.path) : std::nullopt;
}

void publish_folder(const ProcessFolder& folder) {
  change_environment({{kFolderVariable, concat(folder.proof, ':', to_utf8(folder.path))}});
}

// A parent process that uses clpack leaves its overrides and records in our environment. They say
// nothing about this process's drivers.
void forget_inherited_protection() {
  DriverSettings known;
  for (const Vendor* vendor : kKnownVendors) {
    std::ranges::copy(vendor->disk.cache_settings, back_inserter(known));
    std::ranges::copy(vendor->disk.dump_settings, back_inserter(known));
  }
  undo_inherited_settings(known);
  change_environment({{kFolderVariable, std::nullopt}, {kReadVariable, std::nullopt}});
}

void find_or_make_folder(Protection& state) {
  if (const std::optional<Path> shared = folder_of_another_copy()) {
    state.folder = *shared;
    return;
  }
  const bool has_records = !environment_variable(kFolderVariable).empty() ||
                           !environment_variable(kReadVariable).empty();
  if (!state.is_on && has_records) forget_inherited_protection();
  try {
    const ProcessFolder folder = make_process_folder();
    publish_folder(folder);
    state.folder = folder.path;
  } catch (const Failure& failure) {
    state.failure = failure.what();
  }
}

// The first variable that the driver may have read without our override. A variable is safe if it
// has the override now, or is recorded in kReadVariable. The variables of a driver that had started
// before protect_driver_caches are never overridden, so they show up here.
std::optional<std::string> first_not_in_force(const DriverSettings& settings, const Path& folder) {
  const std::string read = environment_variable(kReadVariable) + ' ';
  for (const auto& [name, value] : changes_needed_for(settings, folder)) {
    if (!contains(read, concat(' ', name, ' '))) return name;
  }
  return std::nullopt;
}

// Empty unless the driver writes this kind of input into the private folder.
Path folder_in_use(const Protection& state, const DiskPolicy& policy, InputKind kind) {
  const bool writes_there = !state.folder.empty() && !policy.own_folder.empty() &&
                            would_write(policy, kind) &&
                            !first_not_in_force(settings_of(policy, kOnlyAtStart), state.folder);
  return writes_there ? state.folder / policy.own_folder : Path();
}

void require_room(const Path& folder, uint64_t bytes) {
  if (has_room(folder, bytes)) return;
  fail(CLPACK_ERROR_IO, "the disk of the driver's private folder ", to_utf8(folder),
       " is full. Free some space there");
}

}  // namespace

void protect_driver_caches() {
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  if (state.folder.empty()) find_or_make_folder(state);
  const bool is_first = !std::exchange(state.is_on, true);
  if (environment_variable(kReadVariable).empty()) {
    const std::vector<std::string> loaded = loaded_libraries();
    DriverSettings settings;
    DriverSettings in_builds;
    for (const Vendor* vendor : kKnownVendors) {
      const DiskPolicy& policy = vendor->disk;
      std::ranges::copy(settings_of(policy, kOnlyInBuilds, false), back_inserter(in_builds));
      if (has_started(policy, loaded)) continue;
      const bool keeps_cache = state.folder.empty() || (policy.needs_no_cache_settings != nullptr &&
                                                        policy.needs_no_cache_settings());
      std::ranges::copy(settings_of(policy, kLasting, !keeps_cache), back_inserter(settings));
    }
    // No load may change Windows' C runtimes, since a driver's threads read them by then. So they
    // get all of the overrides now, and keep them.
    EnvironmentChanges for_good = changes_needed_for(settings, state.folder);
    if (is_first) for_good.merge(changes_needed_for(in_builds, state.folder));
    apply_settings(settings, state.folder);
    change_c_runtimes(for_good);
  }
  if (state.folder.empty()) {
    fail(CLPACK_ERROR_DRIVER_CACHE, "the drivers' caches cannot be protected: ", state.failure);
  }
}

void restore_user_environment(const Device& device) {
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  const Vendor& in_use = vendor_of(device);
  if (!state.is_on || state.restored.contains(&in_use)) return;
  try {
    if (in_use.disk.read_settings_now != nullptr) in_use.disk.read_settings_now();
  } catch (const Failure& failure) {
    if (failure.status() != CLPACK_ERROR_OPENCL) throw;
    return;  // the overrides stay, which keeps the code safe
  }

  // The OpenCL loader has loaded every installed driver by now.
  const std::vector<std::string> loaded = loaded_libraries();
  DriverSettings unused;
  for (const Vendor* vendor : kKnownVendors) {
    if (vendor == &in_use || state.restored.contains(vendor) || has_started(vendor->disk, loaded)) {
      continue;
    }
    std::ranges::copy(settings_of(vendor->disk, kLasting), back_inserter(unused));
  }
  undo_settings(unused, state.folder);

  std::string read = environment_variable(kReadVariable);
  if (read.empty()) read = "read:";
  for (const auto& name : undo_settings(settings_of(in_use.disk, kOnlyAtStart), state.folder)) {
    read += concat(' ', name);
  }
  change_environment({{kReadVariable, read}});
  state.restored.insert(&in_use);
}

std::optional<std::string> driver_cache_risk(const Device& device, InputKind kind) {
  const auto because = [](const auto&... why) {
    return concat("the driver would write the decrypted code to disk, because ", why...,
                  "; or, to accept that, open the pack with CLPACK_OPEN_ALLOW_DRIVER_CACHES");
  };
  constexpr std::string_view kProtectEarly =
      "clpack_protect_driver_caches() at the top of main, before any OpenCL call";
  const DiskPolicy& policy = vendor_of(device).disk;
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  if (const auto dump = first_not_in_force(settings_of(policy, kLasting, false), state.folder)) {
    return because(*dump, " is set, and the driver may have read it. Unset it, or call ",
                   kProtectEarly);
  }
  if (const auto file = policy.dump_configuration ? policy.dump_configuration() : std::nullopt) {
    return because(to_utf8(*file), " can turn its dumps on. Remove that file");
  }
  if (!would_write(policy, kind)) return {};
  if (policy.cache_settings.empty()) return because("it has no setting that prevents it");
  if (state.folder.empty()) return because("clpack ", state.failure);
  if (const auto name = first_not_in_force(settings_of(policy, kLasting), state.folder)) {
    return because("it started before the pack was opened (or ", *name,
                   " was changed since). Call ", kProtectEarly);
  }
  // If something such as systemd-tmpfiles removed the folder, another user may have made it again.
  if (policy.own_folder.empty() || !is_there(state.folder)) return {};
  const auto problem = private_folder_problem(state.folder);
  if (!problem) return {};
  return because("its private folder was changed (", *problem, "). Restart the product");
}

ProtectedBuild::ProtectedBuild(const Device& device, InputKind kind, size_t code_size)
    : vendor_(vendor_of(device)) {
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  folder_ = folder_in_use(state, vendor_.disk, kind);
  if (!folder_.empty()) {
    if (const auto remade = remake_if_removed(state.folder)) publish_folder(*remade);
    remove_after_any_death(state.folder);
    make_private_folders(folder_);
    require_room(folder_, kFilesPerByteOfCode * code_size + kLeastRoom);
  }
  size_t& builds = state.builds[&vendor_];
  if (state.is_on) {
    apply_settings(settings_of(vendor_.disk, kOnlyInBuilds, !folder_.empty()), state.folder);
  }
  ++builds;
}

ProtectedBuild::~ProtectedBuild() {
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  if (--state.builds[&vendor_] > 0) return;
  try {
    undo_settings(settings_of(vendor_.disk, kOnlyInBuilds), state.folder);
  } catch (const std::bad_alloc&) {
    return;  // the next build restores the user's values
  }
}

void ProtectedBuild::check_folder() const {
  if (folder_.empty()) return;
  if (!is_there(folder_)) {
    fail(CLPACK_ERROR_IO, "the driver's private folder ", to_utf8(folder_),
         " was removed during the build. Load again");
  }
  require_room(folder_, kLeastRoom);
}

std::optional<std::string> driver_cache_warning(const Device& device, InputKind kind) {
  const DiskPolicy& policy = vendor_of(device).disk;
  if (policy.knows_all_caches == nullptr || !policy.knows_all_caches(device) ||
      !drivers_share_environment()) {
    return "this driver's cache is unchecked: clpack cannot tell whether it keeps the code on disk";
  }
  auto& state = lasting<Protection>();
  const std::lock_guard lock(state.mutex);
  if (folder_in_use(state, policy, kind).empty() || is_watched(state.folder)) return std::nullopt;
  return "if this process is killed, the driver's private folder stays until the next start";
}

void redirect_all_drivers(const Path& folder) {
  for (const Vendor* vendor : kKnownVendors) {
    change_environment(changes_needed_for(settings_of(vendor->disk, kLasting), folder));
    change_environment(changes_needed_for(settings_of(vendor->disk, kOnlyInBuilds, false), folder));
  }
}

}  // namespace clpack::sdk
