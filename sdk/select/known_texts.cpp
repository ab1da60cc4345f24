#include "sdk/select/known_texts.hpp"

namespace clpack::sdk {

ProgramTexts::ProgramTexts(const schema::Program& packed)
    : has_checksums_(sdk::has_checksums(packed)) {
  const auto& texts = items(packed.texts());
  const auto& lengths = items(packed.text_lengths());
  for (uint32_t i = 0; i < texts.size(); ++i) {
    add({fingerprint_of(*texts[i]), has_checksums_ ? 0 : lengths[i]});
  }
}

void ProgramTexts::add(const TextFile& file) {
  files_.push_back(file);
  whole_ = whole_.followed_by(file.fingerprint);
}

std::span<const TextFile> ProgramTexts::find(const Fingerprint& text) const {
  for (size_t first = 0; first < files_.size(); ++first) {
    size_t end = first;
    uint64_t size = 0;
    while (end < files_.size() && size < text.size) size += files_[end++].fingerprint.size;
    if (end == first || size != text.size) continue;
    Fingerprint joined;
    for (size_t i = first; i < end; ++i) joined = joined.followed_by(files_[i].fingerprint);
    if (joined == text) return files().subspan(first, end - first);
  }
  return {};
}

std::optional<Fingerprint> find_text(const KnownTexts& known, const NormalText& text, size_t skip) {
  // Two programs may cut one text in different places, so a whole program comes before a part.
  std::optional<Fingerprint> part;
  for (const ProgramTexts* program : known) {
    for (size_t first = 0; !program->has_checksums() && first < program->files().size(); ++first) {
      const auto matched = text.match(program->files().subspan(first), skip);
      if (matched == program->whole()) return matched;
      if (!part) part = matched;
    }
  }
  return part;
}

}  // namespace clpack::sdk
