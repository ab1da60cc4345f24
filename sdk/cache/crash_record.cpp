#include "sdk/cache/crash_record.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace {

// How long an entry is blocked, by its crashes in a row.
constexpr std::array kDaysBlocked = {0, 0, 1, 8, 64};

class LoadMarker {
 public:
  LoadMarker(Path path, Path count_file)
      : path_(std::move(path)),
        count_file_(std::move(count_file)),
        lock_(FileLock::create(path_)) {}
  LoadMarker(const LoadMarker&) = delete;
  LoadMarker& operator=(const LoadMarker&) = delete;

  ~LoadMarker() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
    std::filesystem::remove(count_file_, ignored);
  }

 private:
  Path path_;
  Path count_file_;
  FileLock::Held lock_;
};

}  // namespace

std::shared_ptr<void> CrashRecord::guard(const std::string& write_id) const {
  std::array<uint8_t, 8> unique{};
  fill_random(unique);
  if (!is_there(folder_)) make_private_folders(folder_);
  return std::make_shared<LoadMarker>(
      folder_ / concat(entry_name_, '-', write_id, '-', to_hex(unique)), count_file());
}

bool CrashRecord::collect_crashes(const std::string& write_id) const {
  bool died = false;
  for (const Path& marker : entries_of(folder_)) {
    const std::string name = to_utf8(marker.filename());
    if (!name.starts_with(entry_name_ + '-')) continue;
    const FileLock::Held abandoned = FileLock::take_abandoned(marker);
    if (!abandoned) continue;
    if (name.starts_with(concat(entry_name_, '-', write_id))) died = true;
    remove_quietly(marker);
  }
  return died;
}

// The file has a byte for each crash, and its time is that of the latest.
size_t CrashRecord::crashes() const {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(count_file(), error);
  return error ? 0 : static_cast<size_t>(std::min<uintmax_t>(size, kDaysBlocked.size() - 1));
}

void CrashRecord::count_crash() const { write_private_file(count_file(), Bytes(crashes() + 1)); }

bool CrashRecord::is_blocked() const {
  return age_of(count_file()) < std::chrono::days(kDaysBlocked.at(crashes()));
}

}  // namespace clpack::sdk
