// The keys of [programs.NAME] and of [defaults].
#pragma once

#include "packer/manifest/field.hpp"
#include "packer/manifest/program_settings.hpp"

namespace clpack::packer {

// Adds what `table`, which is [defaults] or a program's, says to `program`.
void read_program_keys(const Field& table, ProgramSettings& program);
void read_library_keys(const Field& table, ProgramSettings& library);

// Throws if the program's keys contradict each other, or together pass a limit.
void check_program(const Field& table, const ProgramSettings& program);

}  // namespace clpack::packer
