#include "sdk/drivers/driver_caches.hpp"

#include <algorithm>
#include <mutex>

#include "sdk/base/failure.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/drivers/vendor.hpp"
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
// user's value again.
constexpr const char* kReadVariable = "CLPACK_DRIVER_SETTINGS";

// The disk space that a build needs is a multiple of the code's size, plus kLeastRoom. With less
// than kAmpleRoom left for the files of later launches, the folder moves to a larger disk.
constexpr uint64_t kFilesPerByteOfCode = 4;
constexpr uint64_t kLeastRoom = uint64_t{1} << 20;
constexpr uint64_t kAmpleRoom = uint64_t{16} << 20;

struct Protection {
  std::mutex mutex;
  bool is_on = false;
  Path folder;          // empty if there is none
  std::string failure;  // why there is none
  bool is_removed_after_kill = true;
  std::map<const Vendor*, size_t> builds;  // under way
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

void publish_folder(const ProcessFolder& folder) {
  change_environment({{kFolderVariable, concat(folder.proof, ':', to_utf8(folder.path))}});
}

// A parent process that uses clpack leaves its overrides and records in our environment. They say
// nothing about this process's drivers.
void forget_inherited_protection() {
  DriverSettings known;
  for (const Vendor* vendor : known_vendors()) {
    std::ranges::move(vendor->cache_settings({}), back_inserter(known));
    std::ranges::move(vendor->dump_settings(), back_inserter(known));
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

bool has_started(const Vendor& vendor, const std::vector<std::string>& loaded) {
  return std::ranges::any_of(vendor.libraries(), [&](std::string_view part) {
    return std::ranges::any_of(loaded,
                               [&](const std::string& name) { return contains(name, part); });
  });
}

// The vendor's settings that are read at one of `times`. With an empty `folder`, only those for
// dumps.
DriverSettings settings_of(const Vendor& vendor, const Path& folder,
                           std::initializer_list<ReadAt> times) {
  DriverSettings settings = vendor.dump_settings();
  if (!folder.empty()) std::ranges::move(vendor.cache_settings(folder), back_inserter(settings));
  std::erase_if(settings,
                [&](const auto& one) { return std::ranges::count(times, one.read) == 0; });
  return settings;
}

DriverSettings lasting_settings(const Vendor& vendor, const Path& folder) {
  return settings_of(vendor, folder, {ReadAt::kStart, ReadAt::kFirstContext, ReadAt::kAnyTime});
}

void undo_and_record_as_read(const DriverSettings& settings) {
  const std::vector<std::string> names = undo_settings(settings);
  if (names.empty()) return;
  change_environment(
      {{kReadVariable, concat(environment_variable(kReadVariable), ' ', join(names, " "))}});
}

// The first variable that the driver may have read without our override. A variable is safe if it
// has the override now, or is recorded in kReadVariable. The variables of a driver that had started
// before protect_driver_caches are never overridden, so they show up here.
std::optional<std::string> first_not_in_force(const DriverSettings& settings) {
  const std::string read = environment_variable(kReadVariable) + ' ';
  for (const auto& [name, value] : changes_needed_for(settings)) {
    if (!contains(read, concat(' ', name, ' '))) return name;
  }
  return std::nullopt;
}

// The OpenCL loader has loaded every driver by now. Some read their variables only when they are
// asked for devices, so all are asked before the overrides are undone.
void undo_start_settings(const Vendor& in_use, const Path& folder) {
  const std::vector<cl_device_id> devices = all_devices();
  const std::vector<std::string> loaded = loaded_libraries();
  std::vector<const Vendor*> started;
  DriverSettings unused;
  for (const Vendor* vendor : known_vendors()) {
    if (vendor != &in_use && !has_started(*vendor, loaded)) {
      std::ranges::move(lasting_settings(*vendor, folder), back_inserter(unused));
    } else {
      vendor->finish_starting(devices);
      started.push_back(vendor);
    }
  }
  undo_settings(unused);
  change_environment({{kReadVariable, "read:"}});
  for (const Vendor* vendor : started)
    undo_and_record_as_read(settings_of(*vendor, folder, {ReadAt::kStart}));
}

// Empty unless the driver writes this form into the private folder.
Path folder_in_use(const Protection& state, const Device& device, schema::Form form) {
  const Vendor& vendor = vendor_of(device);
  const bool writes_there = !state.folder.empty() && !vendor.own_folder().empty() &&
                            vendor.writes_to_disk(form) &&
                            !first_not_in_force(vendor.cache_settings(state.folder));
  return writes_there ? state.folder / vendor.own_folder() : Path();
}

void require_room(const Path& folder, uint64_t bytes) {
  if (has_room(folder, bytes)) return;
  fail(CLPACK_ERROR_IO, "the disk of the driver's private folder ", to_utf8(folder),
       " is full. Free some space there, or point TMPDIR at a folder that has some");
}

}  // namespace

void protect_driver_caches() {
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (state.folder.empty()) find_or_make_folder(state);
  state.is_on = true;
  if (environment_variable(kReadVariable).empty()) {
    const std::vector<std::string> loaded = loaded_libraries();
    DriverSettings settings;
    for (const Vendor* vendor : known_vendors()) {
      if (has_started(*vendor, loaded)) continue;
      std::ranges::move(
          lasting_settings(*vendor, vendor->loads_bypass_cache() ? Path() : state.folder),
          back_inserter(settings));
    }
    apply_settings(settings);
  }
  if (state.folder.empty()) {
    fail(CLPACK_ERROR_DRIVER_CACHE, "the drivers' caches cannot be protected: ", state.failure);
  }
}

void restore_user_environment(const Device& device) {
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (!state.is_on) return;
  const Vendor& vendor = vendor_of(device);
  try {
    if (environment_variable(kReadVariable).empty()) undo_start_settings(vendor, state.folder);
  } catch (const Failure& failure) {
    // Another platform is broken. The overrides stay, which keeps the code safe.
    if (failure.status() != CLPACK_ERROR_OPENCL) throw;
    return;
  }
  undo_and_record_as_read(settings_of(vendor, state.folder, {ReadAt::kFirstContext}));
}

std::optional<std::string> driver_cache_risk(const Device& device, schema::Form form) {
  const auto because = [](const auto&... why) {
    return concat("the driver would write the decrypted code to disk, because ", why...,
                  "; or, to accept that, open the pack with CLPACK_OPEN_ALLOW_DRIVER_CACHES");
  };
  constexpr std::string_view kProtectEarly =
      "clpack_protect_driver_caches() at the top of main, before any OpenCL call";
  const Vendor& vendor = vendor_of(device);
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (const auto dump = first_not_in_force(lasting_settings(vendor, {}))) {
    return because(*dump, " is set, and the driver may have read it. Unset it, or call ",
                   kProtectEarly);
  }
  if (const auto file = vendor.dump_configuration()) {
    return because(to_utf8(*file), " can turn its dumps on. Remove that file");
  }
  if (!vendor.writes_to_disk(form)) return {};

  const DriverSettings settings = vendor.cache_settings(state.folder);
  if (settings.empty()) return because("it has no setting that prevents it");
  if (state.folder.empty()) return because("clpack ", state.failure);
  if (const auto name = first_not_in_force(settings)) {
    return because("it started before the pack was opened (or ", *name,
                   " was changed since). Call ", kProtectEarly);
  }
  // If something such as systemd-tmpfiles removed the folder, another user may have made it again.
  if (vendor.own_folder().empty() || !is_there(state.folder)) return {};
  const auto problem = private_folder_problem(state.folder);
  if (!problem) return {};
  return because("its private folder was changed (", *problem, "). Restart the product");
}

ProtectedBuild::ProtectedBuild(const Device& device, schema::Form form, size_t code_size)
    : vendor_(vendor_of(device)) {
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  folder_ = folder_in_use(state, device, form);
  if (!folder_.empty()) {
    const uint64_t files = kFilesPerByteOfCode * code_size;
    if (const auto remade = remake_if_removed(state.folder)) publish_folder(*remade);
    state.is_removed_after_kill = remove_after_any_death(state.folder);
    make_private_folders(folder_);
    if (!has_room(folder_, files + kAmpleRoom)) move_to_a_larger_disk(folder_);
    require_room(folder_, files + kLeastRoom);
  }
  size_t& builds = state.builds[&vendor_];
  if (state.is_on) apply_settings(settings_of(vendor_, {}, {ReadAt::kEachBuild}));
  ++builds;
}

ProtectedBuild::~ProtectedBuild() {
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  try {
    if (--state.builds[&vendor_] == 0)
      undo_settings(settings_of(vendor_, {}, {ReadAt::kEachBuild}));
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

std::optional<std::string> driver_cache_warning(const Device& device, schema::Form form) {
  if (!vendor_of(device).knows_all_caches(device) || !drivers_share_environment()) {
    return "this driver's cache is unchecked: clpack cannot tell whether it keeps the code on disk";
  }
  Protection& state = protection();
  const std::lock_guard lock(state.mutex);
  if (state.is_removed_after_kill || folder_in_use(state, device, form).empty())
    return std::nullopt;
  return "if this process is killed, the driver's private folder stays until the next start";
}

void redirect_all_drivers(const Path& folder) {
  for (const Vendor* vendor : known_vendors()) {
    change_environment(changes_needed_for(vendor->cache_settings(folder)));
    change_environment(changes_needed_for(vendor->dump_settings()));
  }
}

}  // namespace clpack::sdk
