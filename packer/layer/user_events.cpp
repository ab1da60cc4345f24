#include "packer/layer/user_events.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

namespace clpack::layer {
namespace {

// An unset event may have nothing to do with the launch, or another thread may be about to set it.
constexpr std::chrono::seconds kPatience(3);

// The user events that the application can still set, with its references to each.
using UnsetEvents = Guarded<std::map<cl_event, size_t>>;

cl_event follow_user_event(cl_context context, cl_int* error_out) {
  return drop_in::guarded_creation(error_out, [&](cl_int* error) {
    cl_event event = below.clCreateUserEvent(context, error);
    if (event != nullptr) lasting<UnsetEvents>().with([&](auto& unset) { unset[event] = 1; });
    return event;
  });
}

cl_int follow_user_event_status(cl_event event, cl_int status) {
  if (status <= CL_COMPLETE) lasting<UnsetEvents>().with([&](auto& unset) { unset.erase(event); });
  return below.clSetUserEventStatus(event, status);
}

cl_int follow_retain_event(cl_event event) {
  lasting<UnsetEvents>().with([&](auto& unset) {
    if (const auto found = unset.find(event); found != unset.end()) ++found->second;
  });
  return below.clRetainEvent(event);
}

cl_int follow_release_event(cl_event event) {
  lasting<UnsetEvents>().with([&](auto& unset) {
    const auto found = unset.find(event);
    if (found != unset.end() && --found->second == 0) unset.erase(found);
  });
  return below.clReleaseEvent(event);
}

bool has_unset_events() {
  return lasting<UnsetEvents>().with([](const auto& unset) { return !unset.empty(); });
}

bool has_ended(cl_event event) {
  auto* const queue =
      info_value<cl_command_queue>(below.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  if (queue != nullptr) below.clFlush(queue);
  return info_value<cl_int>(below.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <=
         CL_COMPLETE;
}

}  // namespace

bool wait_for_earlier_work(cl_command_queue queue, std::span<const cl_event> events) {
  if (has_unset_events()) {
    cl_event marker = nullptr;
    drop_in::check_call(below.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
    const std::unique_ptr<_cl_event, ReleaseObject> owned(marker);
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (has_unset_events() && !(has_ended(marker) && std::ranges::all_of(events, has_ended))) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  if (!events.empty()) {
    drop_in::check_call(below.clWaitForEvents(static_cast<cl_uint>(events.size()), events.data()));
  }
  drop_in::check_call(below.clFinish(queue));
  return true;
}

void add_user_event_hooks(cl_icd_dispatch& calls) {
  calls.clCreateUserEvent = follow_user_event;
  calls.clSetUserEventStatus = follow_user_event_status;
  calls.clRetainEvent = follow_retain_event;
  calls.clReleaseEvent = follow_release_event;
}

}  // namespace clpack::layer
