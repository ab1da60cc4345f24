// The key `variants_of`.
#pragma once

#include "packer/manifest/field.hpp"
#include "packer/manifest/program_settings.hpp"

namespace clpack::packer {

// Combines each of the program's own variants with each of those of the program that it names, and
// leaves the results as its listed variants. `table` is the program's, for errors.
void borrow_variants(const Field& table, ProgramSettings& program,
                     const std::vector<ProgramSettings>& programs);

}  // namespace clpack::packer
