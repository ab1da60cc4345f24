// What differs in a load of a text that calls libraries. It takes the same steps as a program's
// translation: the task's request is that of the first library, and these add the rest.
#pragma once

#include "sdk/library/caller.hpp"
#include "sdk/load/steps.hpp"

namespace clpack::sdk {

struct CallerRequest {
  // Throws CLPACK_ERROR_OPTIONS_MISMATCH if a library lacks the variant that the caller wants.
  CallerRequest(const Index& index, library::Caller read);

  library::Caller caller;
  std::vector<Request> libraries;  // in the order of the caller's
};

// The whole text for the driver. `first` is the module of the attempt's entry, with its constants.
DriverInput caller_input(const LoadTask& task, const Attempt& attempt, ByteView first);

// Adds all else that the code depends on to the name of its cache entry.
void bind_caller(const LoadTask& task, FieldHash& hash);

}  // namespace clpack::sdk
