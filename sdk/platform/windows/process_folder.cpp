#include "sdk/platform/process_folder.hpp"

#include <cstdlib>

#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {
namespace {

struct HeldFolder {
  Path path;
  FileLock::Held lock;
};

HeldFolder* held_folder = nullptr;

// Process ids are reused; with the time of creation they are not.
std::string process_identity() {
  FILETIME created{};
  FILETIME unused{};
  ::GetProcessTimes(::GetCurrentProcess(), &created, &unused, &unused, &unused);
  return concat(::GetCurrentProcessId(), '-', created.dwHighDateTime, '-', created.dwLowDateTime);
}

// A folder of our own comes first, because the temporary one is often too crowded to sweep quickly.
std::vector<Path> process_folder_roots() {
  std::vector<Path> roots;
  if (const Path cache = user_cache_folder(); !cache.empty())
    roots.push_back(cache / "clpack" / "running");
  std::error_code error;
  if (Path temporary = std::filesystem::temp_directory_path(error); !error) {
    roots.push_back(std::move(temporary));
  }
  return roots;
}

// Windows does not delete a library that is loaded, so PoCL's kernels wait for the next sweep.
void release_process_folder() noexcept try {
  held_folder->lock.reset();
  remove_if_abandoned(held_folder->path);
} catch (const std::exception&) {
  return;
}

}  // namespace

ProcessFolder make_process_folder() {
  const std::string identity = process_identity();
  std::string problem = "the user has no folder for caches or temporary files";
  for (const Path& root : process_folder_roots()) {
    const Path path = root / concat(kProcessFolderPrefix, identity);
    try {
      sweep_process_folders(root, kProcessFolderPrefix);
      make_private_folders(path);
      if (const auto exposure = private_folder_problem(path)) fail(CLPACK_ERROR_IO, *exposure);
      held_folder = new HeldFolder{path, FileLock::create(lock_file_of(path))};
    } catch (const Failure& failure) {
      problem = failure.what();
      continue;
    }
    stay_loaded();
    std::atexit(release_process_folder);
    return {path, identity};
  }
  fail(CLPACK_ERROR_IO, "cannot create a private folder: ", problem);
}

bool is_held_here(const ProcessFolder& folder) { return folder.proof == process_identity(); }

bool is_fork_of_folders_maker() { return false; }

// Windows lets no cleaner remove a folder with an open file in it.
std::optional<ProcessFolder> remake_if_removed(const Path& /*folder*/) { return std::nullopt; }

void remove_after_any_death(const Path& /*folder*/) {}
bool is_watched(const Path& /*folder*/) { return false; }

bool has_room(const Path& folder, uint64_t bytes) {
  ULARGE_INTEGER available{};
  return !::GetDiskFreeSpaceExW(folder.c_str(), &available, nullptr, nullptr) ||
         available.QuadPart >= bytes;
}

}  // namespace clpack::sdk
