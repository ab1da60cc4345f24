// Finds the file that an #include names, in the order in which a driver would.
#pragma once

#include "sdk/library/caller.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk::library {

struct IncludedFile {
  Path name;  // a path if it is on disk, and else the name that it was given under
  std::string text;
  bool is_on_disk = false;
};

class IncludeSearch {
 public:
  IncludeSearch(const Index& index, const CallerObject& object, const Options& options)
      : index_(index), object_(object), folders_(options.includes) {}

  // It looks beside `from`, among the object's own headers, in the -I folders and in the working
  // folder. Last, the name of a library's file or header gives that, so neither has to be on disk.
  std::optional<IncludedFile> find(std::string_view name, const IncludedFile& from) const;

 private:
  std::optional<IncludedFile> find_in_pack(const Path& name) const;

  const Index& index_;
  const CallerObject& object_;
  std::vector<std::string> folders_;
};

}  // namespace clpack::sdk::library
