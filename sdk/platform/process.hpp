// The running process, as the operating system sees it.
#pragma once

#include <string>
#include <vector>

namespace clpack::sdk {

// In UTF-8. Empty if it is not set.
std::string environment_variable(const std::string& name);

// Sets it wherever a library that is loaded later may look. Throws std::bad_alloc.
void set_environment_variable(const std::string& name, const std::string& value);

// The file names, without folders, of the libraries in this process. In lower case on Windows.
std::vector<std::string> loaded_libraries();

// Whether the process has rights that whoever started it lacks: set-user-ID, file capabilities, or
// elevation on Windows. Being root from the start is not that.
bool has_raised_privileges();

}  // namespace clpack::sdk
