// The running process, as the operating system sees it.
#pragma once

#include <string>
#include <vector>

namespace clpack::sdk {

// The file names, without folders, of the libraries in this process. In lower case on Windows.
std::vector<std::string> loaded_libraries();

// Whether the address is in the code or static data of the executable or of a library.
bool is_inside_a_library(const void* address);

// Whether a library that may stand in the OpenCL loader's place exports this symbol: one that is
// preloaded or linked, or has "OpenCL" in its name. On Windows, any library.
bool is_exported_like_opencl(const char* symbol);

// Whether the process has rights that whoever started it lacks: set-user-ID, file capabilities, or
// elevation on Windows. Being root from the start is not that.
bool has_raised_privileges();

// Keeps this code loaded, also if it is part of a plug-in that the host closes.
void stay_loaded();

// Has `work` called in the child of each fork, on a system that has forks.
void in_each_fork(void (*work)());

}  // namespace clpack::sdk
