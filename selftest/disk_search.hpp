// Looks for the canaries in the files that drivers may have written.
#pragma once

#include <set>

#include "sdk/platform/platform.hpp"

namespace clpack::selftest {

struct DiskSearch {
  std::vector<std::string> folders;
  size_t files_read = 0;
  std::set<sdk::Path> with_packed_canary;
  std::set<sdk::Path> with_source_canary;
};

// Reads the files that have changed since `start`, other than `report`.
DiskSearch search_disk(const std::vector<sdk::Path>& folders, std::filesystem::file_time_type start,
                       const sdk::Path& report);

}  // namespace clpack::selftest
