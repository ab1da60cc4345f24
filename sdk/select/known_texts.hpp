// The programs of some packs, or of a manifest, by their files.
#pragma once

#include "sdk/select/normal_text.hpp"

namespace clpack::sdk {

// Whether the program is from a pack of format 2, and so knows a text by its checksum.
inline bool has_checksums(const schema::Program& packed) {
  return items(packed.text_lengths()).size() != items(packed.texts()).size();
}

class ProgramTexts {
 public:
  ProgramTexts() = default;
  explicit ProgramTexts(const schema::Program& packed);

  void add(const TextFile& file);

  std::span<const TextFile> files() const { return files_; }
  const Fingerprint& whole() const { return whole_; }
  bool has_checksums() const { return has_checksums_; }

  // The files in a row that have this fingerprint, or none.
  std::span<const TextFile> find(const Fingerprint& text) const;
  bool holds(const Fingerprint& text) const { return !find(text).empty(); }

 private:
  std::vector<TextFile> files_;
  Fingerprint whole_;
  bool has_checksums_ = false;
};

using KnownTexts = std::vector<const ProgramTexts*>;

// If the text from `skip` on is some of a program's files in a row, the fingerprint of those. It
// ignores programs that have checksums.
std::optional<Fingerprint> find_text(const KnownTexts& known, const NormalText& text, size_t skip);

}  // namespace clpack::sdk
