#include "packer/build/ignored_defines.hpp"

#include <bit>
#include <numeric>

#include "packer/support/source_names.hpp"
#include "packer/targets/spirv/kind.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// Every subset of the ignored names is tried, since one #if can test several of them.
constexpr size_t kMostTestedNames = 8;

// The value that ignored names get in a trial. It is an error in #if, and shows in the preprocessed
// text anywhere else. So if the text stays the same, the source never reads the value.
constexpr std::string_view kInvalidToken = "@";

void compare_subsets(const Strings& present, const Job& job, const Tools& tools) {
  // The smallest first, so that the error names no more than it must.
  std::vector<unsigned> subsets((size_t{1} << present.size()) - 1);
  std::iota(subsets.begin(), subsets.end(), 1);
  std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });

  const std::string plain = preprocess(job, tools);
  Job trial = job;
  for (const unsigned subset : subsets) {
    Strings defined;
    for (size_t i = 0; i < present.size(); ++i) {
      trial.defines.erase(present[i]);
      if (((subset >> i) & 1U) != 0) defined.push_back(present[i]);
    }
    for (const std::string& name : defined) trial.defines[name] = kInvalidToken;
    if (preprocess(trial, tools) == plain) continue;
    fail(
        "{} is in ignore_defines, but defining it changes the code, or the source reads its value. "
        "List it under 'variants' or 'defines' instead",
        sdk::join(defined, " with "));
  }
}

}  // namespace

void prove_ignorable(const Strings& names, const Job& job, const Tools& tools) {
  if (names.empty() || job.sources->is_spirv) return;
  SourceNames source;
  for (const SourceFile& file : job.sources->files) source.add(file.text);
  for (const SourceFile& file : job.sources->headers) source.add(file.text);
  for (const auto& [name, value] : job.defines) source.add(value);
  Strings present;
  for (const std::string& name : names) {
    if (source.can_hold(sdk::macro_name(name))) present.push_back(name);
  }
  if (present.empty()) return;
  if (present.size() > kMostTestedNames) {
    fail("the source uses {} of the names in ignore_defines ({}), past the limit of {}",
         present.size(), sdk::join(present, ", "), kMostTestedNames);
  }

  compare_subsets(present, job, tools);
}

}  // namespace clpack::packer
