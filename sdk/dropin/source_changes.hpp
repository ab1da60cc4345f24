// What can make a known text mean other code than was packed: its headers, and its lines' numbers.
#pragma once

#include "sdk/dropin/source_build.hpp"
#include "sdk/format/index.hpp"

namespace clpack::sdk::drop_in {

// A header or its stand-in. The text must outlive it.
class HeaderText {
 public:
  explicit HeaderText(std::string_view text) : text_(text) {}

  // As that program's `includes` would have it.
  const Digest& digest_for(const schema::Program& program);
  bool is_included_by(const schema::Program& program);

 private:
  std::string_view text_;
  std::optional<Digest> of_fingerprint_;
  std::optional<Digest> of_checksum_;
};

// The name of a header that differs from the one that the program was packed with. It is one of
// the unit's own, or a file where a compiler with these options would look. A missing header is no
// change, since a product need not ship any.
std::optional<std::string> changed_header(const schema::Program& program, const SourceUnit& unit,
                                          std::string_view options);

// Whether each line of the program's text has the number that it was packed with.
bool has_packed_lines(const schema::Program& program, std::span<const SourceUnit> units);

}  // namespace clpack::sdk::drop_in
