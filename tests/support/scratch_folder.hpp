#pragma once

#include <fstream>

#include "sdk/crypto/primitives.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {

// A test's own folder, with a space and an accent in its name. It goes with the test.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::array<uint8_t, 8> unique{};
    fill_random(unique);
    path_ =
        std::filesystem::temp_directory_path() / path_from_utf8("clpack tést " + to_hex(unique));
    make_private_folders(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_quietly(path_); }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

// In place, so that a file keeps its owner and mode.
inline void overwrite(const Path& path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

inline std::string text_in(const Path& path) {
  return std::string(text_of(read_file(path, UINT32_MAX)));
}

inline void make_older(const Path& path, std::chrono::hours by) {
  const auto changed = std::filesystem::last_write_time(path);
  std::filesystem::last_write_time(path, changed - by);
}

}  // namespace clpack::sdk
