#include "sdk/platform/process_folder.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "sdk/platform/environment.hpp"
#include "sdk/platform/posix/descriptor.hpp"
#include "sdk/platform/posix/folder_watcher.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

// PoCL aborts when its folder is full, and a container's shared memory is often 64 MiB.
constexpr uint64_t kRoomInRoot = uint64_t{256} << 20;
// A root that this process does not use is swept only so far, or a crowded /tmp would slow its
// start.
constexpr size_t kEntriesSweptInOtherRoots = 512;

// The lock belongs to the open file, which forks share and exec drops. The mapping keeps the file
// open in a daemon that closes every descriptor.
struct HeldFolder {
  Path path;
  FileLock::Held lock;
  void* mapping = MAP_FAILED;
  pid_t maker = ::getpid();

  // Only a folder that was tried and rejected is destroyed. One in use stays in `held_folder`.
  ~HeldFolder() {
    if (mapping != MAP_FAILED) ::munmap(mapping, 1);
    remove_quietly(path);
  }

  bool take_lock(int protection) {
    lock = FileLock::create(lock_file_of(path));
    mapping = ::mmap(nullptr, 1, protection, MAP_PRIVATE, static_cast<int>(lock->handle()), 0);
    return mapping != MAP_FAILED;
  }

  ProcessFolder identity() const { return {path, concat(lock->handle())}; }
};

// Never destroyed: it is needed after the static destructors.
std::atomic<HeldFolder*> held_folder = nullptr;

// One try is enough: a sandbox that killed a watcher would kill the next one too.
std::atomic<bool> has_started_watcher = false;

// The places where the folder may be made, best first: those in memory, then those on a disk.
std::vector<Path> process_folder_roots() {
  std::vector<Path> roots;
  const auto add = [&](const Path& root) {
    if (root.is_absolute() && std::ranges::find(roots, root) == roots.end()) roots.push_back(root);
  };
  const bool trusts_environment = !has_raised_privileges();
  add("/dev/shm");
  if (trusts_environment) add(environment_variable("XDG_RUNTIME_DIR"));
  if (trusts_environment) add(environment_variable("TMPDIR"));
  add("/tmp");
  add("/var/tmp");
  if (trusts_environment) add(user_cache_folder());
  return roots;
}

// Whether other users cannot rename or remove what this user makes there.
// In a user namespace the system's folders have no known owner, so only the mode is checked.
bool guards_its_entries(const Path& root) {
  struct stat status{};
  return ::stat(root.c_str(), &status) == 0 &&
         ((status.st_mode & (S_IWGRP | S_IWOTH)) == 0 || (status.st_mode & S_ISVTX) != 0);
}

struct FolderNeeds {
  uint64_t room;
  int protection;  // PoCL loads its kernels from the folder; a noexec mount refuses PROT_EXEC
};

std::unique_ptr<HeldFolder> try_root(const Path& root, const FolderNeeds& needs) {
  if (!guards_its_entries(root) || !has_room(root, needs.room)) return nullptr;
  std::string name = root / concat(kProcessFolderPrefix, "XXXXXX");
  auto folder = std::make_unique<HeldFolder>();
  if (::mkdtemp(name.data()) == nullptr) return nullptr;
  try {
    folder->path = name;
  } catch (const std::bad_alloc&) {
    ::rmdir(name.c_str());
    throw;
  }
  try {
    // Not every file system keeps modes.
    if (!private_folder_problem(folder->path) && folder->take_lock(needs.protection)) {
      return folder;
    }
  } catch (const Failure&) {
    return nullptr;
  }
  return nullptr;
}

std::unique_ptr<HeldFolder> make_in_best_root(const std::vector<Path>& roots) {
  std::unique_ptr<HeldFolder> folder;
  for (const Path& root : roots) {
    sweep_process_folders(root, kProcessFolderPrefix,
                          folder ? kEntriesSweptInOtherRoots : SIZE_MAX);
    if (!folder) folder = try_root(root, {kRoomInRoot, PROT_READ | PROT_EXEC});
  }
  for (const FolderNeeds& needs : {FolderNeeds{1, PROT_READ | PROT_EXEC}, {0, PROT_READ}}) {
    for (const Path& root : roots) {
      if (!folder) folder = try_root(root, needs);
    }
  }
  return folder;
}

bool is_lock_of(int descriptor, const Path& folder) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor, &opened) == 0 && ::lstat(lock_file_of(folder).c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool has_child_processes() {
  siginfo_t child{};
  return ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void release_folder(const HeldFolder& folder) {
  const Path& path = folder.path;
  // Closed, not unlocked: a fork may still share the lock. The last process removes the folder.
  const int descriptor = static_cast<int>(folder.lock->handle());
  if (is_lock_of(descriptor, path)) ::close(descriptor);
  ::munmap(folder.mapping, 1);

  // Shared, because the watcher may hold a shared lock already. It fails while a fork is running.
  const Descriptor lock(lock_file_of(path), O_RDONLY | O_NOFOLLOW);
  if (!lock || ::flock(lock.get(), LOCK_SH | LOCK_NB) != 0) return;
  // A child may have inherited a variable that points here. The watcher looks before it removes.
  if (has_child_processes()) {
    remove_after_any_death(path);
    if (is_watched(path)) return;
  }
  // Moved aside first, so that a driver's thread cannot add files behind the removal.
  const Path aside = concat(path.native(), kRemovedFolderSuffix);
  if (std::rename(path.c_str(), aside.c_str()) == 0) remove_quietly(aside);
  remove_quietly(path);
}

void release_process_folder() noexcept try {
  release_folder(*held_folder);
} catch (const std::exception&) {
  return;  // the watcher or the next start removes it
}

// Runs after the host's atexit handlers and static destructors, which may still use OpenCL.
[[gnu::destructor]] void release_process_folder_last() {
  if (held_folder == nullptr) return;
#ifdef __GLIBC__
  // A handler that is added now runs after the other libraries' destructors too: the drivers'.
  if (::on_exit([](int, void*) { release_process_folder(); }, nullptr) == 0) return;
#endif
  release_process_folder();
}

const HeldFolder& hold_until_exit(std::unique_ptr<HeldFolder> folder) {
  held_folder = folder.release();
  stay_loaded();
  return *held_folder;
}

}  // namespace

ProcessFolder make_process_folder() {
  // The caller tries again if it ran out of memory after the first call.
  if (const HeldFolder* made = held_folder) return made->identity();
  const std::vector<Path> roots = process_folder_roots();
  std::unique_ptr<HeldFolder> folder = make_in_best_root(roots);
  if (!folder) {
    const std::vector<std::string> names(roots.begin(), roots.end());
    fail(CLPACK_ERROR_IO, "cannot create a private folder in any of ", join(names, ", "),
         "; point TMPDIR at a folder that can be written");
  }
  return hold_until_exit(std::move(folder)).identity();
}

std::optional<ProcessFolder> remake_if_removed(const Path& folder) {
  if (is_there(lock_file_of(folder))) return std::nullopt;
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    fail_io("make again the driver's private folder", folder);
  }
  if (const auto problem = private_folder_problem(folder)) {
    fail(CLPACK_ERROR_IO, "the driver's private folder was removed, and now ", *problem);
  }
  auto remade = std::make_unique<HeldFolder>();
  remade->path = folder;
  if (!remade->take_lock(PROT_READ)) fail_io("lock", folder);
  has_started_watcher = false;  // an earlier watcher does not know the new lock
  return hold_until_exit(std::move(remade)).identity();
}

bool is_fork_of_folders_maker() {
  return held_folder != nullptr && held_folder.load()->maker != ::getpid();
}

bool is_watched(const Path& folder) {
  const Descriptor itself(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  return itself && ::flock(itself.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void remove_after_any_death(const Path& folder) {
  if (!has_started_watcher.exchange(true)) start_folder_watcher(folder);
}

bool has_room(const Path& folder, uint64_t bytes) {
  struct statvfs space{};
  if (::statvfs(folder.c_str(), &space) != 0) return false;
  const bool is_unlimited = space.f_blocks == 0;
  return is_unlimited || uint64_t{space.f_bavail} * space.f_frsize >= bytes;
}

bool is_held_here(const ProcessFolder& folder) {
  int descriptor = -1;
  std::from_chars(folder.proof.data(), folder.proof.data() + folder.proof.size(), descriptor);
  // A descriptor that came from the program that started this one cannot have this flag.
  return is_lock_of(descriptor, folder.path) && (::fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0;
}

}  // namespace clpack::sdk
