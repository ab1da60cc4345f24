// Overrides the environment variables through which drivers are told what to write.
//
// The user's own value of NAME is kept in CLPACK_SAVED_NAME, so that any copy of the SDK in the
// process can put it back. The caller keeps these functions from running at the same time.
#pragma once

#include "sdk/drivers/disk_policy.hpp"
#include "sdk/platform/environment.hpp"

namespace clpack::sdk {

using DriverSettings = std::vector<DriverSetting>;

// What has to change in the environment for the settings to hold. `folder` is the private folder.
EnvironmentChanges changes_needed_for(const DriverSettings& settings, const Path& folder);

void apply_settings(const DriverSettings& settings, const Path& folder);

// Puts the user's values back, and gives their names. A variable that the host has changed since
// is left as it is.
std::vector<std::string> undo_settings(const DriverSettings& settings, const Path& folder);

// Puts back the user's values that a parent process saved. Only the variables in `known` are
// restored: otherwise CLPACK_SAVED_LD_PRELOAD could give a set-user-ID product a variable that the
// dynamic linker removed.
void undo_inherited_settings(const DriverSettings& known);

}  // namespace clpack::sdk
