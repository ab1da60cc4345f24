#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {

std::chrono::seconds age_of(const Path& path) {
  using std::chrono::seconds;
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(path, error);
  if (error) return {};
  const auto now = std::filesystem::file_time_type::clock::now();
  return std::chrono::abs(std::chrono::time_point_cast<seconds>(now) -
                          std::chrono::time_point_cast<seconds>(changed));
}

bool is_there(const Path& path) {
  std::error_code error;
  return std::filesystem::exists(std::filesystem::symlink_status(path, error));
}

std::vector<Path> entries_of(const Path& folder, size_t most) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end && entries.size() < most; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

bool remove_quietly(const Path& path) {
  std::error_code error;
  const uintmax_t removed = std::filesystem::remove_all(path, error);
  return !error && removed > 0;
}

}  // namespace clpack::sdk
