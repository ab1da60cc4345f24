// What the layer needs from the operating system, beyond sdk/platform.
#pragma once

#include <functional>
#include <optional>

#include "sdk/platform/platform.hpp"

namespace clpack::layer {

// Adds the bytes to the events file in one piece, so that no two processes' events mix. If that
// fails, it calls report_lost_events.
void append_to_events(const sdk::Path& folder, std::string_view bytes);

// Tells the command that this process cannot use the shared folder.
void report_lost_events(const sdk::Path& folder);

sdk::Path application_executable();

// Runs `work`, and gives what the process wrote to its standard output meanwhile, which is not
// shown. Nothing if that cannot be done here.
std::optional<std::string> standard_output_of(const std::function<void()>& work);

}  // namespace clpack::layer
