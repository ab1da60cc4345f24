// clpack-layer.so: the OpenCL layer that `clpack record` and `clpack run` put into an application.
// No product links it.
#pragma once

#include <CL/cl_icd.h>

#include <mutex>

#include "packer/layer/events.hpp"
#include "sdk/base/lasting.hpp"
#include "sdk/dropin/kernels.hpp"

namespace clpack::layer {

namespace drop_in = sdk::drop_in;

// The layers and drivers under this one.
extern cl_icd_dispatch below;

// The folder that the command shares with all of the application's processes.
const sdk::Path& shared_folder();
void send_event(EventKind kind, const std::string& text = {}, const std::string& subject = {});

struct ReleaseObject {
  void operator()(cl_mem object) const { below.clReleaseMemObject(object); }
  void operator()(cl_kernel kernel) const { below.clReleaseKernel(kernel); }
  void operator()(cl_event event) const { below.clReleaseEvent(event); }
};
using MemoryHandle = std::unique_ptr<_cl_mem, ReleaseObject>;
using KernelHandle = std::unique_ptr<_cl_kernel, ReleaseObject>;

// Each puts its own functions into some places of `calls`.
void add_recorder(cl_icd_dispatch& calls, const Settings& settings);
void add_drop_in(cl_icd_dispatch& calls, const Settings& settings);
void add_comparison(cl_icd_dispatch& calls, const Settings& settings);
void add_disguise(cl_icd_dispatch& calls, const DeviceAnswers& answers);

// Changes `below`, so that the driver does not get the build options of the device that is shown.
void add_option_filter();

// Whether the layer's own SDK, and not the application, has made the call that this thread is in.
bool is_call_from_sdk();

// Gives the comparison the source of a build that has come from the pack.
void keep_source(const drop_in::DeviceBuild& build);

// The name and options of a program that came from the pack: "blur -DRADIUS=2".
std::string load_of(const drop_in::Program& program);

// Loads the build's program from the pack once more, unknown to the application.
sdk::ProgramHandle load_again(cl_context context, const drop_in::DeviceBuild& build);

// A value that any number of threads may use.
template <class Value>
class Guarded {
 public:
  template <class Work>
  auto with(Work work) {
    const std::lock_guard lock(mutex_);
    return work(value_);
  }

 private:
  std::mutex mutex_;
  Value value_;
};

using sdk::lasting;

// A string from any clGet*Info call, or an empty one if that fails.
template <class Call, class... Arguments>
std::string info_text(Call call, Arguments... arguments) {
  size_t size = 0;
  if (call(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  call(arguments..., size, text.data(), nullptr);
  text.resize(std::char_traits<char>::length(text.c_str()));
  return text;
}

// A value from one. Throws drop_in::CallError.
template <class T, class Call, class... Arguments>
T info_value(Call call, Arguments... arguments) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  drop_in::check_call(call(arguments..., sizeof(T), &value, nullptr));
  return value;
}

}  // namespace clpack::layer
