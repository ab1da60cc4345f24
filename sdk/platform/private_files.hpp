// Files and folders that no other user may read or change. Failures are CLPACK_ERROR_IO.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// Where this user's programs keep their caches. Empty if there is no such place.
Path user_cache_folder();

// Makes the folder and any missing parents, for this user alone. What exists is left as it is.
void make_private_folders(const Path& folder);

// Why this is not a real folder that belongs to this user alone, unless it is one.
std::optional<std::string> private_folder_problem(const Path& folder);

// How another user controls the place where `folder` is, or would be made, if one does.
std::optional<std::string> location_problem(const Path& folder);

// As read_file, for a regular file that belongs to this user alone.
Secret read_private_file(const Path& path, uint64_t limit);

// Writes such a file whole, in place of any that is there.
void write_private_file(const Path& path, ByteView bytes);

// A lock on a file, against other threads and processes. The system releases it when its process
// ends, so it shows whether that process still runs. A process id cannot, because ids are reused.
class FileLock {
 public:
  using Held = std::unique_ptr<FileLock>;

  // Makes the file if need be. Null while someone else holds it.
  static Held try_take(const Path& path);

  // Makes a new file, which nobody ever sees unlocked under that name.
  static Held create(const Path& path);

  // Null unless the file is there and nobody holds it.
  static Held take_abandoned(const Path& path);

  explicit FileLock(intptr_t handle) : handle_(handle) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  intptr_t handle() const { return handle_; }

 private:
  intptr_t handle_;
};

// How long ago a file was changed; zero if that is unknown. A date in the future counts as that far
// in the past, so that a file which was written under a wrong clock still expires.
std::chrono::seconds age_of(const Path& path);

// Whether anything has this name, a dangling link included.
bool is_there(const Path& path);

// Up to `most` of a folder's entries; none if it cannot be read.
std::vector<Path> entries_of(const Path& folder, size_t most = SIZE_MAX);

// Removes a file, or a folder with all in it, and follows no link. False if none was removed.
bool remove_quietly(const Path& path);

}  // namespace clpack::sdk
