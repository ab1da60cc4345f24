// One program's folder in PoCL's private one.
//
// PoCL generates machine code at each kernel's first launch, long after the load. That code is
// added to the program's cache entry at a release, at a later load and at exit, and a later start
// puts it back.
#pragma once

#include <mutex>

#include "sdk/cache/local_cache.hpp"
#include "sdk/cache/saved_build.hpp"

namespace clpack::sdk {

// Any number of threads may use it. Hold it for as long as PoCL may use the program: afterwards the
// folder can be removed.
class ProgramFolder {
 public:
  // `folder` is within `root`, PoCL's own. Programs with the same folder share one object.
  static std::shared_ptr<ProgramFolder> of(const Path& root, const Path& folder);

  // Stores the launches of every program if PoCL has compiled any since the last call of
  // ignore_changes_so_far, which follows each load because loads write to PoCL's folder too.
  static void store_any_launches(const Path& root);
  static void ignore_changes_so_far(const Path& root);

  // For a program that may be in use until the process ends.
  static void keep_until_exit(std::shared_ptr<ProgramFolder> folder);

  explicit ProgramFolder(Path path) : path_(std::move(path)) {}
  ProgramFolder(const ProgramFolder&) = delete;
  ProgramFolder& operator=(const ProgramFolder&) = delete;
  ~ProgramFolder();

  const Path& path() const { return path_; }

  // Writes those of the build's files that are missing.
  void put_back(const SavedBuild& build) const;

  // From now on, launches are added to this entry. It is made if `may_be_missing`.
  void follow(LocalCache::Rewriter entry, bool may_be_missing);

  // It never fails: a launch that was not stored is compiled again at the next start.
  void store_launches() noexcept;

 private:
  Path path_;
  std::mutex mutex_;
  std::optional<LocalCache::Rewriter> entry_;
  bool entry_may_be_missing_ = false;
  std::filesystem::file_time_type followed_since_;
  std::set<Path> seen_;
};

}  // namespace clpack::sdk
