#pragma once

#include "packer/layer/events.hpp"
#include "packer/record/kernel_files.hpp"

namespace clpack::packer {

// A line of advice for each file of functions that several generated texts share. A text counts as
// generated if its kernels are in no file. The callers of the manifest's libraries do not count.
Strings propose_libraries(const std::vector<layer::RecordedProgram>& programs,
                          const KernelFiles& files, const Path& manifest);

// Whether the program has this library's source or stand-in, pasted or included.
bool calls_library(const layer::RecordedProgram& program, std::string_view source);

}  // namespace clpack::packer
