// A private folder that lasts as long as the process, and in which code may run.
#pragma once

#include <optional>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

struct ProcessFolder {
  Path path;
  std::string proof;  // what is_held_here checks: the lock's descriptor, or the process's identity
};

// Makes the folder, in memory where it can, and sweeps those of dead processes. It goes when the
// process and its forks have all exited; until then this code cannot be unloaded. At most one call
// may succeed.
ProcessFolder make_process_folder();

// Whether this process made the folder or is a fork of the one that did, rather than a program
// that was only told of it. Any copy of the SDK may ask.
bool is_held_here(const ProcessFolder& folder);

// Whether this process is a fork of the one that made the folder.
bool is_fork_of_folders_maker();

// If a cleaner of temporary files has removed the folder or its lock, makes them again. The proof
// then changes.
std::optional<ProcessFolder> remake_if_removed(const Path& folder);

// Starts a watcher, which removes the folder when the process is killed, if the system allows that.
// It must not run beside any other function of this header.
void remove_after_any_death(const Path& folder);

// Whether a watcher is running.
bool is_watched(const Path& folder);

// Whether so many more bytes fit on the folder's disk.
bool has_room(const Path& folder, uint64_t bytes);

// ---- Shared by posix/, windows/ and the packer's scratch folders ----

constexpr std::string_view kProcessFolderPrefix = "clpack-drivers-";

// A folder that may hold a product's code has this file, which its processes keep locked.
inline Path lock_file_of(const Path& folder) { return folder / "lock"; }

// Removes the folder unless a living process holds it.
void remove_if_abandoned(const Path& folder);

// Looks at up to `most` entries of `root` for this user's abandoned folders whose names start with
// `prefix`, and removes them.
void sweep_process_folders(const Path& root, const Path& prefix, size_t most = SIZE_MAX);

}  // namespace clpack::sdk
