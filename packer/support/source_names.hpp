#pragma once

#include <set>
#include <string>
#include <string_view>

namespace clpack::packer {

// The names that some texts could give the preprocessor under any defines, found without running
// it.
class SourceNames {
 public:
  void add(std::string_view text);

  // Whether a text has `name` itself, or a start and an end of it that ## could paste together.
  bool can_hold(std::string_view name) const;

 private:
  std::set<std::string, std::less<>> words_;
  bool pastes_ = false;
};

}  // namespace clpack::packer
