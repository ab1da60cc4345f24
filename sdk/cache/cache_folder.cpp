#include "sdk/cache/cache_folder.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

#include "sdk/base/failure.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

// A stopped process may hold the lock for ever, and a load must not wait for it.
constexpr std::chrono::milliseconds kLongestLockWait{1500};
constexpr std::chrono::milliseconds kLockRetry{1};
// Longer than any entry stays blocked after a crash.
constexpr std::chrono::days kCrashRecordLife{90};
constexpr uint64_t kDiskBlock = 4096;

uint64_t room_for(uint64_t size) { return (size + kDiskBlock - 1) / kDiskBlock * kDiskBlock; }

// The secret and the tally are each followed by their SHA-256, so that damage shows.
void write_checked(const Path& path, ByteView value) {
  const Digest check = sha256(value);
  Secret file(value.size() + check.size());
  std::ranges::copy(check, std::ranges::copy(value, file.begin()).out);
  write_private_file(path, file);
}

std::optional<Secret> read_checked(const Path& path, size_t size) {
  Secret file;
  try {
    file = read_private_file(path, size + sizeof(Digest));
  } catch (const Failure&) {
    return std::nullopt;
  }
  if (file.size() != size + sizeof(Digest) ||
      !std::ranges::equal(sha256(ByteView(file).first(size)), ByteView(file).subspan(size))) {
    return std::nullopt;
  }
  file.truncate(size);
  return file;
}

}  // namespace

uint64_t drop_least_used(std::vector<Path> files, uint64_t target) {
  struct Stored {
    std::filesystem::file_time_type last_use;
    uint64_t room;
    Path path;
  };
  std::vector<Stored> stored;
  uint64_t used = 0;
  for (Path& path : files) {
    std::error_code error;
    const uint64_t room = room_for(std::filesystem::file_size(path, error));
    if (error) continue;
    used += room;
    stored.push_back({std::filesystem::last_write_time(path, error), room, std::move(path)});
  }
  std::ranges::sort(stored, {}, &Stored::last_use);
  for (const Stored& oldest : stored) {
    if (used <= target) break;
    if (remove_quietly(oldest.path)) used -= oldest.room;
  }
  return used;
}

CacheFolder::CacheFolder(const Path& location) {
  const auto refuse_if = [](const std::optional<std::string>& problem) {
    if (problem) fail(CLPACK_ERROR_IO, "the cache is off: ", *problem);
  };
  if (has_raised_privileges()) refuse_if("the process has raised privileges");
  Path place = location;
  if (place.empty()) {
    place = user_cache_folder();
    if (place.empty()) refuse_if("the user has no home folder");
    place /= "clpack";
  }
  refuse_if(location_problem(place));
  // A folder of our own, since the product's may be open to others and hold files of its own.
  root_ = place / "clpack-1";
  if (is_there(root_)) refuse_if(private_folder_problem(root_));
}

Secret CacheFolder::user_secret() const {
  const Path path = root_ / "secret";
  if (!is_there(path)) return {};
  std::optional<Secret> secret = read_checked(path, kKeySize);
  if (!secret)
    fail(CLPACK_ERROR_IO,
         "the cache's secret is damaged or not private, so its entries are dropped");
  return std::move(*secret);
}

Secret CacheFolder::prepare() const {
  make_private_folders(root_ / "entries");
  const auto problem = private_folder_problem(root_);
  if (problem) fail(CLPACK_ERROR_IO, "the cache is off: ", *problem);

  const Path path = root_ / "secret";
  if (auto secret = read_checked(path, kKeySize)) return std::move(*secret);
  const FileLock::Held held = lock();
  if (auto secret = read_checked(path, kKeySize)) return std::move(*secret);  // another was quicker
  trim(0);
  remove_quietly(path);
  Secret secret(kKeySize);
  fill_random(secret);
  write_checked(path, secret);
  return secret;
}

// All of a process's waits share one deadline, until it gets the lock again. So a lock that is
// never released delays it once, and not once for each program.
FileLock::Held CacheFolder::lock() const {
  using Clock = std::chrono::steady_clock;
  static std::atomic<Clock::time_point> deadline{Clock::time_point()};
  for (;;) {
    if (FileLock::Held held = FileLock::try_take(root_ / "lock")) {
      deadline = Clock::time_point();
      return held;
    }
    Clock::time_point known;
    const bool is_first = deadline.compare_exchange_strong(known, Clock::now() + kLongestLockWait);
    if (!is_first && Clock::now() >= known) break;
    std::this_thread::sleep_for(kLockRetry);
  }
  fail(CLPACK_ERROR_IO, "another process keeps ", to_utf8(root_), " locked");
}

// The file "tally" has the entries' total size, so that most stores need not list them. It rises
// before a write and ignores removals, so it can only be too high, and each trim corrects it.
FileLock::Held CacheFolder::make_room(uint64_t size, uint64_t limit) const {
  const uint64_t needed = room_for(size);
  if (needed > limit) {
    fail(CLPACK_ERROR_LIMIT, "the binary is larger than the cache's limit of ", limit, " bytes");
  }
  FileLock::Held held = lock();
  const Path path = root_ / "tally";
  const std::optional<Secret> tally = read_checked(path, sizeof(uint64_t));
  uint64_t used = tally ? from_little_endian<uint64_t>(*tally) : UINT64_MAX;
  if (used > limit - needed) {
    const uint64_t spare = limit - needed;
    // An eighth more than needed goes, or every store to a full cache would trim it again.
    used = trim(spare - spare / 8);
  }
  remove_quietly(path);
  write_checked(path, little_endian(used + needed));
  return held;
}

// Returns the room that the remaining entries take.
uint64_t CacheFolder::trim(uint64_t target) const {
  for (const Path& record : entries_of(crash_records())) {
    if (age_of(record) > kCrashRecordLife) remove_quietly(record);
  }
  return drop_least_used(entries_of(root_ / "entries"), target);
}

void CacheFolder::mark_used(const Path& entry) {
  std::error_code ignored;
  std::filesystem::last_write_time(entry, std::filesystem::file_time_type::clock::now(), ignored);
}

}  // namespace clpack::sdk
