// Keeps a recording from adding a variant that no load would need.
#pragma once

#include "packer/layer/events.hpp"
#include "packer/manifest/program_settings.hpp"

namespace clpack::packer {

// Whether `options` differ from one of the program's `variants` only in defines that neither `text`
// nor the build's headers can read. It errs towards false, which costs a needless variant.
bool repeats_a_variant(const sdk::NamedOptions& options, const ProgramSettings& program,
                       const std::vector<sdk::NamedOptions>& variants, std::string_view text,
                       const layer::RecordedProgram& built);

}  // namespace clpack::packer
