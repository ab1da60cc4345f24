// A program's text without what means nothing to a compiler. docs/format.md defines this form.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "sdk/base/wiped_containers.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::sdk {

// What a pack knows of a source file.
struct TextFile {
  Fingerprint fingerprint{};
  uint32_t length = 0;  // of its normal form
};

// In its functions, `skip` is how many bytes to leave out at the start, before any stand-in.
class NormalText {
 public:
  explicit NormalText(std::string_view text);

  size_t length() const { return code_.size(); }
  TextFile as_file() const { return {fingerprint(), static_cast<uint32_t>(length())}; }

  // Each stand-in counts as a file, and so does the code between them.
  Fingerprint fingerprint(size_t skip = 0) const;

  // If the text is the first few of `files` in a row, each as itself or as its stand-in, this gives
  // the fingerprint of those.
  std::optional<Fingerprint> match(std::span<const TextFile> files, size_t skip = 0) const;

 private:
  struct StandIn {
    size_t offset;  // where it stands in `code_`
    Fingerprint fingerprint;
  };

  template <class IsFile>
  size_t count_files(std::span<const TextFile> files, size_t skip, IsFile is_file) const;
  Fingerprint hash(size_t start, size_t end) const;

  WipedVector<char> code_;  // wiped, since the text may be the SDK's own translation
  std::vector<StandIn> stand_ins_;
  mutable std::map<std::pair<size_t, size_t>, Fingerprint> hashes_;  // many files have one length
};

// Without spaces and tabs at either end, or a byte order mark.
std::string_view without_indentation(std::string_view line);

// The layout of the file with this fingerprint.
using FindLayout = std::function<std::string_view(const Fingerprint&)>;

// The text with an x in place of each line that is not blank. Texts that have one normal form and
// one layout agree on __LINE__. A stand-in has its file's layout.
std::string line_layout(std::string_view text, const FindLayout& layout_of = nullptr);

// Whether two layouts differ only in the blank lines at their ends.
bool are_same_layout(std::string_view first, std::string_view second);

// True even where only a comment or an unused macro does.
bool mentions_line_number(std::string_view text);

}  // namespace clpack::sdk
