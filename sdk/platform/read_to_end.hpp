// The part of read_file that every system shares.
#pragma once

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// Calls read_some(MutableBytes) until it returns 0. `expected` is 0 for a pipe.
template <class Read>
Secret read_to_end(const Path& path, uint64_t expected, uint64_t limit, const Read& read_some) {
  const auto check_size = [&](uint64_t size) {
    if (size <= limit) return;
    fail(CLPACK_ERROR_LIMIT, to_utf8(path), " is larger than the limit of ", limit, " bytes");
  };
  check_size(expected);
  constexpr uint64_t kPipeStart = 4096;
  Secret bytes(static_cast<size_t>(expected == 0 ? kPipeStart : expected + 1));
  size_t filled = 0;
  while (const size_t count = read_some(MutableBytes(bytes).subspan(filled))) {
    filled += count;
    check_size(filled);
    if (filled < bytes.size()) continue;
    Secret larger(filled + 1 + static_cast<size_t>(std::min<uint64_t>(filled, limit - filled)));
    std::copy(bytes.begin(), bytes.end(), larger.begin());
    bytes = std::move(larger);
  }
  bytes.truncate(filled);
  return bytes;
}

}  // namespace clpack::sdk
