#pragma once

#include <set>
#include <string>

namespace clpack::packer {

// The names at which a define changes what the preprocessor makes of a source.
struct NamesRead {
  std::set<std::string> names;

  // A macro that is expanded only in #include lines, and a header's name as such a line gave it.
  // The macro may also be in `names`, if another run of the preprocessor used it otherwise.
  std::set<std::pair<std::string, std::string>> locators;

  void merge(NamesRead other) {
    names.merge(other.names);
    locators.merge(other.locators);
  }
};

}  // namespace clpack::packer
