// Runs the user's application with clpack's OpenCL layer in it.
#pragma once

#include "packer/cli/subcommand.hpp"
#include "packer/layer/events.hpp"

namespace clpack::packer {

struct ApplicationRun {
  int status = 0;  // as a shell gives it
  std::vector<layer::Event> events;
  std::vector<std::string> gaps{};  // why the events may not be all that happened

  size_t count(layer::EventKind kind) const;
  // The texts of that kind, without repeats.
  std::vector<std::string> texts(layer::EventKind kind) const;
};

// The application gets this process's terminal and streams, and Ctrl-C ends it alone. It starts
// with an empty cache folder, as on a customer's machine. Processes that outlive it are waited for,
// up to a limit. Throws if it cannot start. `settings.layers` is filled in here.
ApplicationRun run_application(const std::vector<std::string>& command, layer::Settings settings);

// The option --as, and the answers for its value, which may be empty.
Parameter disguise_parameter(std::string* into);
layer::DeviceAnswers disguise_for(const std::string& device);

// The likely cause, for a run that reported no build.
std::string why_no_builds(const ApplicationRun& run);

}  // namespace clpack::packer
