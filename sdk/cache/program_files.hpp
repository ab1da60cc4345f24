// The files that a driver has compiled for one program, and keeping later ones in its cache entry.
#pragma once

#include "sdk/cache/folder_entry.hpp"
#include "sdk/cache/local_cache.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {

// Files or folders on disk, by the paths that they have in a cache entry.
using StoredPaths = std::multimap<Path, Path>;

struct ProgramFiles {
  const FolderLayout* layout = nullptr;
  Path root;            // the driver's private folder
  StoredPaths folders;  // the program's own, in it

  StoredPaths compiled_code() const;

  // Writes those of the entry's files that are missing, and adds their folders.
  void put_back(const FolderEntry& entry);
};

// The bytes of `entry` with these files added.
Secret with_files(FolderEntry entry, const StoredPaths& files);

// Adds to the entry each file that the driver makes from now on: the code of kernels' first
// launches. A thread looks twice a second, and the process looks once more when it exits.
void cache_later_files(ProgramFiles files, LocalCache::Rewriter entry);

// The same for a binary from the pack, which the driver has just unpacked into `folder`. Its entry
// holds only the code of launches, and is made at the first. That of earlier starts is put back.
void cache_launches_of_binary(const Device& device, const Path& folder, LocalCache& cache,
                              const Digest& binding);

}  // namespace clpack::sdk
