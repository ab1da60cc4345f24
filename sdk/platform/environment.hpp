// The process's environment variables, in UTF-8.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clpack::sdk {

// Names the folder in which libraries make their temporary files.
#ifdef _WIN32
constexpr std::string_view kTemporaryFolderVariable = "TMP";
#else
constexpr std::string_view kTemporaryFolderVariable = "TMPDIR";
#endif

// Empty if it is not set.
std::string environment_variable(const std::string& name);

// Each is "NAME=value".
std::vector<std::string> environment_entries();

// New values by name. A variable with none is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// Other threads may read the environment meanwhile, but not change it. Throws std::bad_alloc.
void change_environment(const EnvironmentChanges& changes);

// On Windows, getenv reads a copy that each C runtime made when it started. This changes the shared
// runtimes' copies alone, and no other thread may call getenv meanwhile. Elsewhere it does nothing.
void change_c_runtimes(const EnvironmentChanges& changes);

// False under Wine, whose OpenCL drivers are Linux's and do not see a Windows process's variables.
bool drivers_share_environment();

}  // namespace clpack::sdk
