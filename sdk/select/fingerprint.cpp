#include "sdk/select/fingerprint.hpp"

#include <algorithm>
#include <charconv>

#include "sdk/base/text.hpp"
#include "sdk/select/normal_text.hpp"

namespace clpack::sdk {
namespace {

constexpr std::string_view kStandInMark = "clpack-stand-in ";

uint64_t modular_power(uint64_t base, uint32_t exponent) {
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base = base * base % Fingerprint::kModulus) {
    if (exponent % 2 != 0) power = power * base % Fingerprint::kModulus;
  }
  return power;
}

bool is_pyopencl_line(std::string_view line) {
  constexpr std::string_view kStart = "__constant int pyopencl_defeat_cache_";
  if (!line.starts_with(kStart)) return false;
  const size_t end = line.find_first_not_of("0123456789abcdef", kStart.size());
  return end != std::string_view::npos && line.substr(end) == " = 0;";
}

}  // namespace

Fingerprint Fingerprint::followed_by(const Fingerprint& next) const {
  Fingerprint both{size + next.size};
  for (size_t i = 0; i < sums.size(); ++i) {
    const uint64_t shifted = sums[i] * modular_power(kBases[i], next.size);
    both.sums[i] = static_cast<uint32_t>((shifted + next.sums[i]) % kModulus);
  }
  return both;
}

std::string Fingerprint::to_text() const {
  std::string digits;
  for (const uint32_t word : {size, sums[0], sums[1], sums[2], sums[3]}) {
    auto bytes = little_endian(word);
    std::ranges::reverse(bytes);
    digits += to_hex(bytes);
  }
  return digits;
}

std::optional<Fingerprint> Fingerprint::from_text(std::string_view digits) {
  if (digits.size() != kDigits) return std::nullopt;
  std::array<uint32_t, 5> words{};
  for (size_t i = 0; i < words.size(); ++i) {
    const char* first = digits.data() + 8 * i;
    if (std::from_chars(first, first + 8, words[i], 16).ptr != first + 8) return std::nullopt;
  }
  return Fingerprint{words[0], {words[1], words[2], words[3], words[4]}};
}

Fingerprint fingerprint_of(std::string_view text) { return NormalText(text).fingerprint(); }

std::string stand_in_for(const Fingerprint& fingerprint) {
  return concat('\n', kStandInError, '\n', kStandInMark, fingerprint.to_text(), '\n');
}

bool has_stand_in(std::string_view text) { return contains(text, kStandInMark); }

std::optional<Fingerprint> stand_in_on(std::string_view line) {
  line = without_indentation(line);
  if (!line.starts_with(kStandInMark)) return std::nullopt;
  return Fingerprint::from_text(line.substr(kStandInMark.size()));
}

bool is_added_line(std::string_view line) {
  line = without_indentation(line);
  return line == kStandInError || is_pyopencl_line(line);
}

bool needs_no_line_end(std::string_view line) {
  return (line.ends_with('}') || line.ends_with(';') || line.ends_with("*/")) &&
         !contains(line, "#") && !contains(line, "//");
}

}  // namespace clpack::sdk
