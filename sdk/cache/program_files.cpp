#include "sdk/cache/program_files.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>

#include "sdk/base/limits.hpp"
#include "sdk/cache/cache_folder.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

constexpr std::chrono::milliseconds kPollInterval{500};
// Every start writes all of an entry's files, and a product may never stop trying new local sizes.
constexpr size_t kMostFilesInEntry = 1024;

void list_compiled_code(const FolderLayout& layout, const Path& stored_as, const Path& folder,
                        StoredPaths& files) {
  for (const Path& entry : entries_of(folder)) {
    if (layout.is_compiled_code(entry)) {
      files.emplace(stored_as / entry.filename(), entry);
    } else {
      list_compiled_code(layout, stored_as / entry.filename(), entry, files);
    }
  }
}

struct FollowedProgram {
  ProgramFiles files;
  LocalCache::Rewriter entry;
  StoredPaths seen;
  // When a binary from the pack had been unpacked. Its entry needs no input, so can be made here.
  std::optional<std::filesystem::file_time_type> unpacked_at;

  void cache_new_files() {
    StoredPaths added = files.compiled_code();
    std::erase_if(added, [&](const auto& file) { return seen.contains(file.first); });
    seen.insert(added.begin(), added.end());
    std::erase_if(added, [&](const auto& file) {
      std::error_code missing;
      return unpacked_at && std::filesystem::last_write_time(file.second, missing) <= *unpacked_at;
    });
    if (added.empty()) return;
    // From the entry as it is now, since other processes add their launches too.
    entry.rewrite([&](ByteView bytes) {
      const std::optional<FolderEntry> stored =
          bytes.empty() && unpacked_at ? FolderEntry() : read_folder_entry(bytes);
      return stored && stored->files.size() < kMostFilesInEntry ? with_files(*stored, added)
                                                                : Secret();
    });
  }
};

struct FollowedPrograms {
  std::mutex mutex;
  std::map<Path, FollowedProgram> by_entry;
  bool has_thread = false;
  bool is_exiting = false;

  void cache_new_files() noexcept try {
    if (is_exiting || !crypto_is_usable()) return;
    for (auto& [file, program] : by_entry) program.cache_new_files();
  } catch (const std::exception&) {
    return;  // the next start compiles those launches again
  }
};

FollowedPrograms& followed_programs() {
  static auto* const programs = new FollowedPrograms;
  return *programs;
}

// The driver makes each file at the top of its folder and then moves it, so any new file changes
// the modification time of `root`.
[[noreturn]] void poll_for_new_files(const Path& root) {
  std::filesystem::file_time_type last_change;
  for (;;) {
    std::this_thread::sleep_for(kPollInterval);
    std::error_code error;
    const auto change = std::filesystem::last_write_time(root, error);
    if (error || std::exchange(last_change, change) == change) continue;
    const std::lock_guard lock(followed_programs().mutex);
    followed_programs().cache_new_files();
  }
}

// It is registered after OpenSSL's own handler, so it runs before that one.
void cache_new_files_at_exit() {
  FollowedPrograms& programs = followed_programs();
  // Windows has already ended the thread, perhaps while it held the mutex.
  std::unique_lock lock(programs.mutex, std::defer_lock);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (!lock.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  programs.cache_new_files();
  programs.is_exiting = true;
}

bool register_handlers() {
  around_forks([] { followed_programs().mutex.lock(); }, [] { followed_programs().mutex.unlock(); },
               [] {
                 followed_programs().has_thread = false;
                 followed_programs().mutex.unlock();
               });
  return std::atexit(cache_new_files_at_exit) == 0;
}

void follow_program(FollowedProgram program) {
  ProgramFiles& files = program.files;
  FollowedPrograms& programs = followed_programs();
  [[maybe_unused]] static const bool kIsRegistered = register_handlers();
  const Path root = files.root;
  const Path key = program.entry.file();
  const std::lock_guard lock(programs.mutex);
  // An earlier load of the same program may have launches in a folder of its own.
  if (const auto earlier = programs.by_entry.find(key); earlier != programs.by_entry.end()) {
    earlier->second.cache_new_files();
    for (const auto& folder : earlier->second.files.folders) {
      if (files.folders.contains(folder.first) && std::ranges::count(files.folders, folder) == 0) {
        files.folders.insert(folder);
      }
    }
  }
  programs.by_entry.insert_or_assign(key, std::move(program));
  if (!programs.has_thread) {
    programs.has_thread = start_background_thread([root] { poll_for_new_files(root); });
  }
}

}  // namespace

StoredPaths ProgramFiles::compiled_code() const {
  StoredPaths files;
  for (const auto& [stored_as, folder] : folders)
    list_compiled_code(*layout, stored_as, folder, files);
  return files;
}

void ProgramFiles::put_back(const FolderEntry& entry) {
  for (const auto& [path, content] : entry.files) {
    const Path folder = layout->program_folder_of(path);
    if (!folders.contains(folder)) folders.emplace(folder, root / folder);
    const Path file = root / path;
    if (is_there(file)) continue;
    make_private_folders(file.parent_path());
    write_cache_file(file, content);
  }
}

Secret with_files(FolderEntry entry, const StoredPaths& files) {
  std::list<Secret> contents;
  for (const auto& [stored_as, file] : files) {
    entry.files[stored_as] = contents.emplace_back(read_file(file, limits::kPayloadSize));
  }
  return write_folder_entry(entry);
}

void cache_later_files(ProgramFiles files, LocalCache::Rewriter entry) {
  StoredPaths seen = files.compiled_code();
  follow_program({std::move(files), std::move(entry), std::move(seen), std::nullopt});
}

void cache_launches_of_binary(const Device& device, const Path& folder, LocalCache& cache,
                              const Digest& binding) {
  std::optional<LocalCache::Rewriter> rewriter = cache.rewriter(binding);
  if (!rewriter) return;
  const Secret stored = rewriter->read();
  ProgramFiles files{vendor_of(device).folder_layout(),
                     ProtectedBuild(device, schema::Form::DriverBinary, stored.size()).folder(),
                     {}};
  if (files.root.empty() || !files.layout->was_built(files.root / folder)) return;
  files.folders.emplace(folder, files.root / folder);
  if (const std::optional<FolderEntry> entry = read_folder_entry(stored)) files.put_back(*entry);
  // Listing its files would slow every load, and most have no later launch to keep.
  follow_program(
      {std::move(files), std::move(*rewriter), {}, std::filesystem::file_time_type::clock::now()});
}

}  // namespace clpack::sdk
