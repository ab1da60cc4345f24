#include "sdk/dropin/kernel_order.hpp"

#include <map>

#include "sdk/base/lasting.hpp"
#include "sdk/dropin/program.hpp"

namespace clpack::sdk::drop_in {
namespace {

// No query gives the version of a driver's compiler, so it gets a small program, once.
bool lists_kernels_at_first_call(cl_context context) {
  struct Answers {
    std::mutex mutex;
    std::map<cl_device_id, bool> by_device;
  };
  auto& answers = lasting<Answers>();
  cl_device_id device = devices_or_all(context, {}).at(0);
  const std::lock_guard lock(answers.mutex);
  if (answers.by_device.contains(device)) return answers.by_device[device];
  const ProgramHandle probe =
      create_from_source(context,
                         "kernel void b(global int* x); kernel void a(global int* x) { b(x); }\n"
                         "kernel void c(global int* x) {} kernel void b(global int* x) {}\n");
  std::array<char, 16> names{};
  if (next().clBuildProgram(probe.get(), 1, &device, "", nullptr, nullptr) == CL_SUCCESS) {
    next().clGetProgramInfo(probe.get(), CL_PROGRAM_KERNEL_NAMES, names.size(), names.data(),
                            nullptr);
  }
  return answers.by_device[device] = std::string_view(names.data()) == "a;b;c";
}

}  // namespace

std::string source_order(const Report* report, cl_context context) {
  const std::string_view order =
      report != nullptr ? view(report->kernel_set()->order_of_mention()) : "";
  return std::string(!order.empty() && lists_kernels_at_first_call(context) ? order : "");
}

}  // namespace clpack::sdk::drop_in
