// Where a driver's compiler departs from the rule that a macro is defined if the device lists it.
#pragma once

#include "packer/compiler/machine.hpp"

namespace clpack::packer {

// Whether the machine's driver defines the macro in that language. `is_usual` is the answer on a
// driver that has no exception for it.
bool driver_defines(const std::string& macro, bool is_usual, const Machine& machine, int language);

}  // namespace clpack::packer
