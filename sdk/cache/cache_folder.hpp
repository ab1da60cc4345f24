// The cache's files: the user's secret, the entries, and the room that they take.
#pragma once

#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {

// It keeps nothing in memory, so other processes may change or delete the folder at any time.
// Problems are thrown as a Failure.
class CacheFolder {
 public:
  // Refuses a place that another user controls. An empty `location` is the user's usual one.
  explicit CacheFolder(const Path& location);

  // Empty if nothing was ever stored.
  Secret user_secret() const;

  // Makes the folders and the secret, and replaces a damaged secret along with its entries.
  Secret prepare() const;

  Path entry(const std::string& name) const { return root_ / "entries" / name; }
  Path crash_records() const { return root_ / "crashes"; }

  // Drops the least recently used entries until `size` more bytes fit. They stay reserved while the
  // lock is held.
  FileLock::Held make_room(uint64_t size, uint64_t limit) const;

  static void mark_used(const Path& entry);

 private:
  FileLock::Held lock() const;
  uint64_t trim(uint64_t target) const;

  Path root_;
};

// Removes the least recently used until the rest take at most `target` bytes. Returns what they
// take.
uint64_t drop_least_used(std::vector<Path> files, uint64_t target);

}  // namespace clpack::sdk
