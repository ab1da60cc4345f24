// The content of a cache entry: all that a later start needs to get the same program quickly.
#pragma once

#include <map>
#include <optional>

#include "sdk/drivers/driver_input.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

struct SavedBuild {
  DriverInput input;             // its options are not saved
  std::string driver_version{};  // of the driver that made it

  // Only for PoCL: the folder that it uses for this input, within its own, and the files there.
  Path folder{};
  std::map<Path, Secret> files{};
};

Secret write_saved_build(const SavedBuild& build);

// Nothing if the bytes are anything else, or name a file outside the driver's folder.
std::optional<SavedBuild> read_saved_build(ByteView bytes);

}  // namespace clpack::sdk
