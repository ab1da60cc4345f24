// How a program is recognised by its text. docs/format.md defines the fingerprint.
#pragma once

#include <optional>

#include "sdk/format/index.hpp"

namespace clpack::sdk {

// For one file, `sums` are bits of its SHA-256. The fingerprint of several files in a row follows
// from their own, so any file of a program can be replaced by a stand-in: a text that holds only
// that file's fingerprint.
struct Fingerprint {
  static constexpr uint32_t kModulus = 0x7fffffff;  // a prime
  static constexpr std::array<uint64_t, 4> kBases = {1103515245, 1343714438, 742938285, 950706376};

  uint32_t size = 0;  // how many files it covers; in format 2, how many bytes
  std::array<uint32_t, 4> sums{};

  Fingerprint followed_by(const Fingerprint& next) const;
  bool operator==(const Fingerprint&) const = default;

  static constexpr size_t kDigits = 40;
  std::string to_text() const;
  static std::optional<Fingerprint> from_text(std::string_view digits);
};

// Of one file, or of its stand-in. Line ends, blank lines and indentation make no difference. To
// recognise several files that were joined, use known_texts.hpp.
Fingerprint fingerprint_of(std::string_view text);

inline Fingerprint fingerprint_of(const schema::Fingerprint& stored) {
  const auto& sums = *stored.sums();
  return {stored.size(), {sums[0], sums[1], sums[2], sums[3]}};
}

// The two lines of a stand-in are this one, and a mark with the fingerprint. Each is a compile
// error by itself, in case the application drops directives. Neither has a quote, backslash,
// percent sign or comment, so they survive any way of embedding a file.
constexpr std::string_view kStandInError =
    "#error This is a stand-in with no code. Only the clpack drop-in can build it.";

// Text with that fingerprint and no code. No compiler accepts it.
std::string stand_in_for(const Fingerprint& fingerprint);
bool has_stand_in(std::string_view text);

// The fingerprint on the second line of a stand-in. Nothing for any other line.
std::optional<Fingerprint> stand_in_on(std::string_view line);

// Whether the line is no part of any file: the first of a stand-in, or the one with a random name
// that PyOpenCL appends to each text.
bool is_added_line(std::string_view line);

// Many files end in such a line with no line end, and applications join files with or without one.
// After such a line the line end means nothing to a compiler, so a fingerprint leaves it out.
bool needs_no_line_end(std::string_view line);

}  // namespace clpack::sdk
