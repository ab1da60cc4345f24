#include "packer/record/unread_defines.hpp"

#include <algorithm>
#include <iterator>

#include "packer/support/source_names.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/define_uses.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::packer {

bool repeats_a_variant(const sdk::NamedOptions& options, const ProgramSettings& program,
                       const std::vector<sdk::NamedOptions>& variants, std::string_view text,
                       const layer::RecordedProgram& built) {
  if (variants.empty() || !program.binaries.empty()) return false;
  SourceNames source;
  source.add(text);
  for (const auto& unit : built.units) {
    // A stand-in hides the names of its file, and the headers that it includes.
    if (sdk::has_stand_in(sdk::join(unit.strings, ""))) return false;
    for (const auto& header : unit.headers) {
      if (sdk::has_stand_in(header.text)) return false;
      source.add(header.text);
    }
  }
  for (const auto& define : split_options(overridden(program.compile.implied, options)).defines) {
    source.add(define.second);
  }

  const auto is_unread = [&](const auto& named) {
    const std::string& name = named.first;
    return std::ranges::all_of(name, sdk::is_identifier_letter) && !sdk::is_compilers_name(name) &&
           !name.starts_with(sdk::kReachPrefix) && !source.can_hold(name);
  };
  return std::ranges::any_of(variants, [&](const sdk::NamedOptions& variant) {
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(options, variant, std::back_inserter(differing));
    return std::ranges::all_of(differing, is_unread);
  });
}

}  // namespace clpack::packer
