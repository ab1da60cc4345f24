// What the self-test needs from the operating system. posix.cpp and windows.cpp each have it all.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sdk/platform/platform.hpp"

namespace clpack::selftest {

std::string system_name();

// Runs this executable with kWorkerFlag, and its output in kOutputFile. Gives its exit status as a
// shell would, or nothing if it had to be ended at the limit.
std::optional<uint32_t> run_worker_process(std::chrono::seconds limit);

// Where drivers keep caches and temporary files. The user's documents are not among them.
std::vector<sdk::Path> driver_folders();

}  // namespace clpack::selftest
