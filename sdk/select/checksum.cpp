#include "sdk/select/checksum.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::sdk {
namespace {

void add_to_sums(Fingerprint& checksum, std::string_view bytes) {
  std::array<uint64_t, 4> sums{};
  std::ranges::copy(checksum.sums, sums.begin());
  for (const uint8_t byte : bytes_of(bytes)) {
    for (size_t i = 0; i < sums.size(); ++i) {
      // 2^31 mod kModulus is 1, so adding the high bits to the low ones keeps the remainder. It
      // also keeps a sum under 2^33, so that no product overflows.
      const uint64_t product = sums[i] * Fingerprint::kBases[i] + byte;
      sums[i] = (product & Fingerprint::kModulus) + (product >> 31);
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    checksum.sums[i] = static_cast<uint32_t>(sums[i] % Fingerprint::kModulus);
  }
  checksum.size += static_cast<uint32_t>(bytes.size());
}

}  // namespace

Fingerprint checksum_of(std::string_view text) {
  Fingerprint checksum;
  bool continued = false;  // the line before ended in a backslash
  while (!text.empty() || continued) {
    const std::string_view line = without_byte_order_mark(take_line(text));
    const std::string_view trimmed = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (const auto stood_for = stand_in_on(line)) {
      checksum = checksum.followed_by(*stood_for);
    } else if (continued || (!trimmed.empty() && !is_added_line(line))) {
      add_to_sums(checksum, line);
      if (continued || !needs_no_line_end(trimmed)) add_to_sums(checksum, "\n");
    }
    continued = trimmed.ends_with('\\');
  }
  return checksum;
}

}  // namespace clpack::sdk
