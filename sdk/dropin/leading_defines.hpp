#pragma once

#include "sdk/dropin/build_request.hpp"
#include "sdk/select/known_texts.hpp"

namespace clpack::sdk::drop_in {

// The #define lines that a program's text starts with. The application may have put any number of
// them in front of a kernel file, in place of -D options, and the others are then the file's own.
// So each function takes `taken`, the number of lines to treat as options, from 0 to count().
class LeadingDefines {
 public:
  explicit LeadingDefines(std::string_view text, const KnownTexts& known = {});

  size_t count() const { return options_.size(); }

  // The text after those lines: its fingerprint, and its offset in the whole text.
  Fingerprint rest(size_t taken) const;
  size_t rest_start(size_t taken) const { return rests_[taken].start; }

  // Whether that text is some of a known program's files in a row, and whether any of them is.
  bool is_known(size_t taken) const { return rests_[taken].known.has_value(); }
  bool is_any_known() const;

  // For that text, with `options` and then those lines. Throws if `options` do not parse.
  BuildRequest request(size_t taken, std::string_view options) const;

 private:
  struct Rest {
    size_t start = 0;
    size_t normal_start = 0;
    std::optional<Fingerprint> known{};
  };

  void find_by_checksum(std::string_view text, const KnownTexts& known);

  NormalText normal_;
  std::vector<std::string> options_;  // a -D for each line
  std::vector<Rest> rests_;
};

}  // namespace clpack::sdk::drop_in
