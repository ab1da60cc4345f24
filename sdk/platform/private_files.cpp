#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {

void write_private_file(const Path& path, ByteView bytes) {
  OutputFile file(path, OutputFile::Access::kOwner);
  file.write_at(0, bytes);
  file.commit(OutputFile::Existing::kReplace, OutputFile::Flush::kNo);
}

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

}  // namespace clpack::sdk
