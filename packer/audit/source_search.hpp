// Finds source and stand-ins in any file: as text, in an executable's strings, escaped, or in
// UTF-16.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "packer/model/error.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::packer {

struct Findings {
  std::map<std::string, size_t> sources;  // each one's name, and what percentage of it is there
  std::vector<sdk::Fingerprint> stand_ins;
};

// Texts are compared by their "letters": the printable ASCII that is left without spaces, quotes,
// backslashes and escaped line ends. Samples of 32 letters are taken from each source, with and
// without its comments, and looked for at every position of a file.
class SourceSearch {
 public:
  SourceSearch();

  void add_source(const std::string& name, std::string_view text);

  // A source counts as found with half of its samples, or with as many as about five lines have.
  // Unrelated kernels share less than that.
  Findings search(const Path& file) const;

 private:
  struct Form {
    std::string name;
    size_t sample_count;
  };

  void add_form(const std::string& name, std::string_view letters, std::span<const size_t> starts);
  void find_samples(std::string_view letters, std::unordered_set<uint64_t>& found) const;

  std::vector<Form> forms_;
  std::unordered_multimap<uint64_t, size_t> samples_;  // from a hash to positions in `forms_`
  std::vector<bool> may_be_sample_;                    // by a hash's high bits
};

}  // namespace clpack::packer
