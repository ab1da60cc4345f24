#include "sdk/cache/pocl_folder.hpp"

#include <array>
#include <cstdlib>
#include <list>

#include "sdk/base/limits.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/drivers/pocl_layout.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/process_folder.hpp"

namespace clpack::sdk {
namespace {

using FileTime = std::filesystem::file_time_type;

// Every start writes all of an entry's files, and a product may never stop trying new local sizes.
constexpr size_t kMostFilesInEntry = 1024;
// The folders of this many released programs stay, since a product often loads one again.
constexpr size_t kMostUnusedFolders = 16;

// Forks share the private folder, and none knows which programs the others still use. So a fork
// that loads one makes this file, after which no folder is removed.
constexpr const char* kForkMark = "forked";

struct ProgramFolders {
  std::mutex mutex;
  std::map<Path, std::weak_ptr<ProgramFolder>> in_use;
  std::list<Path> unused;  // the oldest first
  std::set<std::shared_ptr<ProgramFolder>> kept_until_exit;
  FileTime root_changed;
};

// Never destroyed, because a host's static destructors may still release programs.
alignas(ProgramFolders) std::array<std::byte, sizeof(ProgramFolders)> program_folders_room;

ProgramFolders& program_folders() {
  static auto* const folders = new (program_folders_room.data()) ProgramFolders;
  return *folders;
}

void store_all_launches(std::unique_lock<std::mutex> lock) {
  if (!lock) return;
  std::vector<std::shared_ptr<ProgramFolder>> all;
  all.reserve(program_folders().in_use.size());
  for (const auto& [path, folder] : program_folders().in_use) all.push_back(folder.lock());
  lock.unlock();
  for (const auto& folder : all) {
    if (folder) folder->store_launches();
  }
}

// It does not wait for the mutex, since Windows may have ended a thread that holds it.
void store_launches_at_exit() try {
  store_all_launches(std::unique_lock(program_folders().mutex, std::try_to_lock));
} catch (const std::exception&) {
  return;
}

// A child starts with no programs, since another of its parent's threads may have held the mutex.
// The exit handler is added after OpenSSL's own, and so runs before that one.
bool register_folder_handlers() {
  in_each_fork([] { new (program_folders_room.data()) ProgramFolders; });
  return std::atexit(store_launches_at_exit) == 0;
}

FileTime time_of(const Path& path) {
  std::error_code missing;
  return std::filesystem::last_write_time(path, missing);
}

}  // namespace

std::shared_ptr<ProgramFolder> ProgramFolder::of(const Path& root, const Path& folder) {
  [[maybe_unused]] static const bool kIsRegistered = register_folder_handlers();
  const Path path = root / folder;
  if (is_fork_of_folders_maker() && !is_there(root / kForkMark))
    write_private_file(root / kForkMark, {});
  ProgramFolders& folders = program_folders();
  const std::lock_guard lock(folders.mutex);
  std::weak_ptr<ProgramFolder>& known = folders.in_use[path];
  std::shared_ptr<ProgramFolder> shared = known.lock();
  if (!shared) known = shared = std::make_shared<ProgramFolder>(path);
  folders.unused.remove(path);
  return shared;
}

ProgramFolder::~ProgramFolder() {
  store_launches();
  ProgramFolders& folders = program_folders();
  const std::lock_guard lock(folders.mutex);
  const auto known = folders.in_use.find(path_);
  if (known == folders.in_use.end() || !known->second.expired()) return;
  folders.in_use.erase(known);
  try {
    if (is_there(path_.parent_path().parent_path() / kForkMark)) return;
    folders.unused.push_back(std::move(path_));
  } catch (const std::bad_alloc&) {
    return;  // the folder goes with the process
  }
  const std::unique_lock no_builds(pocl::folder_mutex(), std::try_to_lock);
  for (; no_builds && folders.unused.size() > kMostUnusedFolders; folders.unused.pop_front()) {
    remove_quietly(folders.unused.front());
  }
}

// PoCL makes each file at the top of its folder and then moves it, which changes the time of
// `root`.
void ProgramFolder::store_any_launches(const Path& root) {
  std::unique_lock lock(program_folders().mutex);
  if (time_of(root) != program_folders().root_changed) store_all_launches(std::move(lock));
}

void ProgramFolder::ignore_changes_so_far(const Path& root) {
  const std::lock_guard lock(program_folders().mutex);
  program_folders().root_changed = time_of(root);
}

void ProgramFolder::keep_until_exit(std::shared_ptr<ProgramFolder> folder) {
  const std::lock_guard lock(program_folders().mutex);
  program_folders().kept_until_exit.insert(std::move(folder));
}

void ProgramFolder::put_back(const SavedBuild& build) const {
  const auto write = [](const Path& file, ByteView content) {
    if (is_there(file)) return;
    make_private_folders(file.parent_path());
    write_private_file(file, content);
  };
  if (pocl::is_bitcode(build.input.bytes)) write(path_ / pocl::kBitcodeFile, build.input.bytes);
  for (const auto& [name, content] : build.files) write(path_ / name, content);
}

void ProgramFolder::follow(LocalCache::Rewriter entry, bool may_be_missing) {
  const std::lock_guard lock(mutex_);
  // Files that are older came from the entry or from a binary. Listing them would slow every load.
  if (!entry_) followed_since_ = FileTime::clock::now();
  entry_ = std::move(entry);
  entry_may_be_missing_ = may_be_missing;
}

void ProgramFolder::store_launches() noexcept try {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // or another thread is storing them
  if (!lock || !entry_ || !crypto_is_usable()) return;
  std::vector<Path> added = pocl::launch_files(path_);
  std::erase_if(added, [&](const Path& name) {
    return !seen_.insert(name).second || time_of(path_ / name) <= followed_since_;
  });
  if (added.empty()) return;
  // They join the entry as it is now, since other processes add their launches too.
  entry_->rewrite([&](ByteView bytes) {
    std::optional<SavedBuild> build =
        bytes.empty() && entry_may_be_missing_ ? SavedBuild() : read_saved_build(bytes);
    if (!build || build->files.size() >= kMostFilesInEntry) return Secret();
    for (const Path& name : added)
      build->files[name] = read_file(path_ / name, limits::kPayloadSize);
    return write_saved_build(*build);
  });
} catch (const std::exception&) {
  return;
}

}  // namespace clpack::sdk
