// A launch is compared before its call returns, so it must not wait for an event that the
// application will set only afterwards.
#pragma once

#include "packer/layer/layer.hpp"

namespace clpack::layer {

// Waits for the events, and for all that is in the queue. False if they seem to be waiting for a
// user event. Throws drop_in::CallError.
bool wait_for_earlier_work(cl_command_queue queue, std::span<const cl_event> events);

void add_user_event_hooks(cl_icd_dispatch& calls);

}  // namespace clpack::layer
