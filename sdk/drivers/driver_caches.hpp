// Keeps drivers from leaving decrypted code on disk, by acting on each one's DiskPolicy.
//
// Drivers take these settings from the environment. It is changed from protect_driver_caches until
// the driver has read it, and around each of clpack's own builds.
#pragma once

#include <string>

#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {

// Turns off the dumps of every driver that has not started yet, and points its cache at a private
// folder that lasts as long as the process. It starts no driver. If no folder can be made it throws
// CLPACK_ERROR_DRIVER_CACHE, and the caches count as unprotected.
void protect_driver_caches();

// Puts the user's own values back, for the host and the programs that it starts: those that the
// device's driver has read, and those of drivers that are not installed. A context must already
// exist for `device`.
void restore_user_environment(const Device& device);

// Why the device's driver would write an input of this kind to disk, and the fix. Nothing if it
// would not.
std::optional<std::string> driver_cache_risk(const Device& device, InputKind kind);

// Holds the protection in force for one build. A driver gets decrypted code only while a
// ProtectedBuild exists.
class ProtectedBuild {
 public:
  // Throws CLPACK_ERROR_IO if the driver needs a folder, and that has no room.
  ProtectedBuild(const Device& device, InputKind kind, size_t code_size);
  ProtectedBuild(const ProtectedBuild&) = delete;
  ProtectedBuild& operator=(const ProtectedBuild&) = delete;
  ~ProtectedBuild();

  // For after a failed build. Throws CLPACK_ERROR_IO if the driver's folder is gone or full.
  void check_folder() const;

  // Where the driver keeps its files. Empty if that is not in the private folder.
  const Path& folder() const { return folder_; }

 private:
  const Vendor& vendor_;
  Path folder_;
};

// What a report must say after a build of this kind, where the protection has a gap.
std::optional<std::string> driver_cache_warning(const Device& device, InputKind kind);

// Applies every driver's settings and never undoes them. It is for the packer's child processes.
void redirect_all_drivers(const Path& folder);

}  // namespace clpack::sdk
