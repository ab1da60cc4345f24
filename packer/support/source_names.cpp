#include "packer/support/source_names.hpp"

#include "packer/support/tokens.hpp"

namespace clpack::packer {

void SourceNames::add(std::string_view text) {
  const std::string code = join_continued_lines(text);
  for (const Token& token : tokenize(code)) {
    words_.emplace(token.text);
    pastes_ = pastes_ || (token.text == "#" && token.text.data()[1] == '#');
  }
}

bool SourceNames::can_hold(std::string_view name) const {
  bool has_start = false;
  for (size_t cut = 1; pastes_ && cut < name.size(); ++cut) {
    has_start = has_start || words_.contains(name.substr(0, cut));
    if (has_start && words_.contains(name.substr(cut))) return true;
  }
  return words_.contains(name);
}

}  // namespace clpack::packer
