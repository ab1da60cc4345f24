// Cuts a recorded text back into the files that the application made it from.
#pragma once

#include <map>
#include <set>

#include "packer/manifest/manifest.hpp"
#include "sdk/dropin/leading_defines.hpp"

namespace clpack::packer {

struct TextPart {
  std::string text;
  std::string file_name{};  // empty if no file has this text
};

struct SplitText {
  size_t defines_taken = 0;     // how many leading #define lines count as options
  std::vector<TextPart> parts;  // the rest
};

class KernelFiles {
 public:
  // Adds the files under the folder that may hold OpenCL C, the nearest first, up to a limit.
  void search(const Path& folder);
  void add(const std::string& file_name, std::string text);
  bool has_name(const std::string& file_name) const { return names_.contains(file_name); }

  // `strings` are those of clCreateProgramWithSource, and `defines` those of all of them in a row.
  // With `keep_lines`, the parts have every line of the text, so that __LINE__ stays right.
  SplitText split(const Strings& strings, const sdk::drop_in::LeadingDefines& defines,
                  bool keep_lines) const;

 private:
  struct Match {
    size_t start;
    size_t end;
    const TextPart* file;
  };

  void add_file(const Path& file);
  std::vector<Match> find_files(std::string_view text, const std::set<size_t>& string_starts) const;

  std::set<Path> seen_;
  std::set<std::string> names_;
  std::multimap<std::string, TextPart, std::less<>>
      files_;  // by their first bytes that are not blank
};

}  // namespace clpack::packer
