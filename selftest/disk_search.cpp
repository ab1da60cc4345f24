#include "selftest/disk_search.hpp"

#include <fstream>

#include "sdk/base/text.hpp"
#include "selftest/worker.hpp"

namespace clpack::selftest {
namespace {

namespace fs = std::filesystem;

void search_file(const fs::path& file, DiskSearch& search) {
  constexpr size_t kBlock = 1 << 20;
  constexpr size_t kOverlap = 64;  // longer than a canary
  // Wine shows a pipe as an empty file, and reading that would never end.
  std::error_code error;
  std::ifstream stream;
  if (file_size(file, error) > 0) stream.open(file, std::ios::binary);
  // PoCL names its folders after kernels.
  std::string text = sdk::to_utf8(file);
  std::vector<char> block(kBlock);
  do {
    stream.read(block.data(), kBlock);
    text.append(block.data(), static_cast<size_t>(stream.gcount()));
    if (sdk::contains(text, kPackedCanary)) search.with_packed_canary.insert(file);
    if (sdk::contains(text, kSourceCanary)) search.with_source_canary.insert(file);
    text.erase(0, text.size() - std::min(text.size(), kOverlap));
  } while (stream);
  ++search.files_read;
}

// A recursive iterator would give up at the first folder that vanishes or cannot be read.
template <class Visit>
void for_each_file(const fs::path& folder, const Visit& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code vanished;
    const fs::file_status status = entry->symlink_status(vanished);
    if (is_directory(status)) for_each_file(entry->path(), visit);
    if (is_regular_file(status)) visit(*entry);
  }
}

}  // namespace

DiskSearch search_disk(const std::vector<sdk::Path>& folders, fs::file_time_type start,
                       const sdk::Path& report) {
  DiskSearch search;
  std::error_code error;
  for (const fs::path& folder : std::set(folders.begin(), folders.end())) {
    if (!folder.is_absolute() || !is_directory(folder, error)) continue;
    search.folders.push_back(sdk::to_utf8(folder));
    for_each_file(folder, [&](const fs::directory_entry& file) {
      if (file.last_write_time(error) >= start && !equivalent(file, report, error)) {
        search_file(file, search);
      }
    });
  }
  return search;
}

}  // namespace clpack::selftest
