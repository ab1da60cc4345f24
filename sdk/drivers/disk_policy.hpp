// What a driver writes to disk, and which variables stop it. Each vendor's file fills in one of
// these tables, and driver_caches.hpp acts on them.
#pragma once

#include <span>

#include "sdk/drivers/device.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// When a driver reads a variable, and so how long an override must last.
enum class ReadAt {
  kStart,  // by the time it has made a context
  kEachBuild,
  kAnyTime,  // at a kernel's launch, or once at a build that may be the host's own
};

// What a setting does to its variable, given the setting's text.
enum class Override {
  kRemove,       // unsets it, if its value contains the text
  kRemoveFlags,  // takes the text's comma-separated flags out of its own list
  kSet,
  kSetToFolder,  // sets it to the private folder's subfolder of that name
};

struct DriverSetting {
  std::string_view variable;  // for a removal, '*' stands for any text
  Override action = Override::kRemove;
  std::string_view text{};
  ReadAt read = ReadAt::kAnyTime;
};

// What a driver stores unless its cache settings are in force.
enum class Writes {
  kNothing,
  kWhatItCompiles,     // so neither machine code nor its own binaries
  kAllButMachineCode,  // its own binaries still need compiling
  kEverything,
};

// The defaults are those of a driver that we know nothing about.
struct DiskPolicy {
  Writes writes = Writes::kNothing;

  // These keep its files inside the private folder, or turn its cache off.
  std::span<const DriverSetting> cache_settings{};

  // The subfolder that it writes to under those settings. Empty if it then writes nothing.
  std::string_view own_folder{};

  // These keep it from writing or printing code for a developer.
  std::span<const DriverSetting> dump_settings{};

  // Parts of the names of its libraries, separated by spaces. If one of them is loaded, the driver
  // may have read its variables already.
  std::string_view libraries{};

  // Whether the settings cover all that stores code for the device. Null means no.
  bool (*knows_all_caches)(const Device& device) = nullptr;

  // The rest are null for a driver with no such exception.

  // Whether it will be given nothing that it stores, so that the user's cache can stay.
  bool (*needs_no_cache_settings)() = nullptr;

  // A file that may turn dumps on, and that no variable overrides.
  std::optional<Path> (*dump_configuration)() = nullptr;

  // Makes it read the ReadAt::kStart variables that it would otherwise leave until later.
  void (*read_settings_now)() = nullptr;
};

inline bool on_every_device(const Device& /*device*/) { return true; }

}  // namespace clpack::sdk
