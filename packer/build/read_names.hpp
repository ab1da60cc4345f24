// What the index says of the names that a program reads, so that a load can ignore other defines.
#pragma once

#include "packer/plan/program_plan.hpp"

namespace clpack::packer {

// `read` is that of all the program's tasks together.
void describe_names_read(const ProgramPlan& program, NamesRead read, schema::ProgramT& description);

}  // namespace clpack::packer
