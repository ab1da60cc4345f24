// For `clpack run --compare`. Each launch of a packed kernel is first tried both ways, on copies of
// its memory. It then goes to the driver as the application made it, so the application runs as it
// will when shipped.
#include <set>

#include "packer/layer/arguments.hpp"
#include "packer/layer/user_events.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::layer {
namespace {

using drop_in::Program;

// Neither is the application's own program, whose variables must change only once for each launch.
struct BothBuilds {
  ReferenceBuild source;
  sdk::ProgramHandle packed;
};

struct Comparison {
  double tolerance = 0;
  Fields skipped;
  std::mutex mutex;  // for all below, and held while a launch is compared
  // These keep their contexts alive, so no later context has the same address.
  std::map<std::tuple<cl_context, cl_device_id, std::string>, BothBuilds> builds;
  std::set<std::string> passed;  // kernels, by description
  std::set<std::string> failed;
};

struct PackedKernel {
  const Program* program;
  std::string name;
  std::string load;  // the program's name and options

  std::string description() const { return sdk::concat("kernel '", name, "' of ", load); }
};

// Nothing for a kernel that is not from the pack, or that the user has named.
std::optional<PackedKernel> kernel_to_compare(cl_kernel kernel) {
  const Program* program = drop_in::program_of(kernel);
  if (program == nullptr || !program->report()) return std::nullopt;
  std::string name = info_text(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  if (std::ranges::count(lasting<Comparison>().skipped, name) != 0) return std::nullopt;
  return PackedKernel{program, std::move(name), load_of(*program)};
}

// The caller holds the mutex.
void send_verdict(const PackedKernel& kernel, const Verdict& verdict) {
  Comparison& state = lasting<Comparison>();
  const std::string description = kernel.description();
  if (verdict.kind == EventKind::kSame) {
    const bool is_first = state.passed.insert(description).second;
    return is_first ? send_event(verdict.kind, kernel.load, kernel.name) : send_event(verdict.kind);
  }
  if (!state.failed.insert(description).second) return;
  const char* joint = verdict.kind == EventKind::kUncompared ? " was not compared: " : ": ";
  send_event(verdict.kind, description + joint + verdict.reason, description);
}

// A build from a saved binary has no source. The build that gave the binary left its source in this
// file, perhaps in another process.
sdk::Path source_file(const drop_in::BuildRequest& request) {
  return shared_folder() / sdk::to_hex(sdk::sha256(sdk::bytes_of(request.to_line())));
}

std::vector<drop_in::SourceUnit> source_of(const drop_in::DeviceBuild& build) {
  const sdk::Path file = source_file(build.request.value());
  std::error_code error;
  if (!build.units.empty() || !std::filesystem::exists(file, error)) return build.units;
  std::vector<drop_in::SourceUnit> units;
  const sdk::Secret bytes = sdk::read_file(file, sdk::limits::kPayloadSize);
  for (const auto& unit : RecordedProgram::decode(sdk::text_of(bytes)).units) {
    units.push_back({unit.strings.at(0), unit.options, unit.headers});
  }
  return units;
}

BothBuilds& builds_for(const Program& program, cl_device_id device) {
  const drop_in::DeviceBuild build = program.build_on(device);
  const std::tuple key{program.context(), device, build.request.value().to_line()};
  auto& all = lasting<Comparison>().builds;
  if (const auto found = all.find(key); found != all.end()) return found->second;
  BothBuilds builds{{program.context(), device, source_of(build)},
                    load_again(program.context(), build)};
  return all.emplace(key, std::move(builds)).first->second;
}

// Fills in the rest of `launch`. The caller holds the mutex.
Verdict compare(Launch& launch, const PackedKernel& kernel, cl_kernel own) {
  KernelArguments arguments = arguments_of(own);
  if (arguments.follows_pointers ||
      arguments.values.size() !=
          info_value<cl_uint>(below.clGetKernelInfo, own, CL_KERNEL_NUM_ARGS)) {
    return {EventKind::kUncompared, "it uses shared virtual memory"};
  }
  BothBuilds& builds = builds_for(
      *kernel.program,
      info_value<cl_device_id>(below.clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE));
  const KernelHandle from_source = builds.source.kernel(kernel.name);
  if (!from_source) {
    return {EventKind::kUncompared, "the application has no source for it that builds"};
  }
  const KernelHandle packed(
      below.clCreateKernel(builds.packed.get(), kernel.name.c_str(), nullptr));
  launch.source = &builds.source;
  launch.from_source = from_source.get();
  launch.packed = packed.get();
  launch.arguments = std::move(arguments.values);
  launch.tolerance = {lasting<Comparison>().tolerance, builds.source.mentions("as_float")};
  launch.may_print = builds.source.mentions("printf");
  return compare_launch(launch);
}

template <class Work>
Verdict verdict_of(Work work) {
  try {
    return work();
  } catch (const drop_in::CallError& error) {
    return {EventKind::kUncompared, "the driver gave " + sdk::opencl_error_name(error.code)};
  } catch (const std::exception& error) {
    return {EventKind::kUncompared, error.what()};
  }
}

cl_int launch_range(cl_command_queue queue, cl_kernel own, cl_uint dimensions, const size_t* offset,
                    const size_t* global, const size_t* local, cl_uint wait_count,
                    const cl_event* wait_for, cl_event* event) {
  const auto launch_own = [&] {
    return below.clEnqueueNDRangeKernel(queue, own, dimensions, offset, global, local, wait_count,
                                        wait_for, event);
  };
  return drop_in::guarded_call([&] {
    const std::optional<PackedKernel> kernel = kernel_to_compare(own);
    if (!kernel || (wait_count == 0) != (wait_for == nullptr)) return launch_own();
    Comparison& state = lasting<Comparison>();
    std::unique_lock lock(state.mutex);
    if (state.failed.contains(kernel->description())) return launch_own();

    send_event(EventKind::kLaunchBegun, kernel->name);
    Launch launch;
    launch.queue = queue;
    launch.enqueue = [&](cl_kernel which) {
      return below.clEnqueueNDRangeKernel(queue, which, dimensions, offset, global, local, 0,
                                          nullptr, nullptr);
    };
    lock.unlock();  // the earlier work may be waiting for another thread's launch
    Verdict verdict = verdict_of([&] {
      if (wait_for_earlier_work(queue, {wait_for, wait_count})) return Verdict();
      return Verdict{EventKind::kUncompared, "it waits for a user event"};
    });
    lock.lock();
    if (verdict.kind == EventKind::kSame) {
      verdict = verdict_of([&] { return compare(launch, *kernel, own); });
    }
    // A fault is sent first, since the launch may crash the application. A launch that the driver
    // refuses, such as a tuner's with too large a group, has no results to compare.
    if (verdict.kind == EventKind::kFault) send_verdict(*kernel, verdict);
    const cl_int error = launch_own();
    if (error == CL_SUCCESS) send_verdict(*kernel, verdict);
    if (launch.may_print) below.clFinish(queue);  // or it could print during the next comparison
    send_event(EventKind::kLaunchEnded, kernel->name);
    return error;
  });
}

cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                   const cl_event* wait_for, cl_event* event) {
  const size_t one = 1;
  return launch_range(queue, kernel, 1, nullptr, &one, &one, wait_count, wait_for, event);
}

// Extensions' functions are not in the dispatch table. The application gets these in their place.

template <class Function>
Function* driver_function(Function* /*like*/, const char* name, cl_kernel kernel) {
  auto* const context = info_value<cl_context>(below.clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);
  auto* const platform = info_value<cl_platform_id>(
      below.clGetDeviceInfo, drop_in::devices_or_all(context, {}).at(0), CL_DEVICE_PLATFORM);
  void* function = below.clGetExtensionFunctionAddressForPlatform(platform, name);
  drop_in::require_call(function != nullptr, CL_INVALID_OPERATION);
  return reinterpret_cast<Function*>(function);
}

constexpr const char* kRecordLaunch = "clCommandNDRangeKernelKHR";
constexpr std::array kSetPointer = {"clSetKernelArgMemPointerINTEL", "clSetKernelArgSVMPointerARM",
                                    "clSetKernelArgDevicePointerEXT"};

cl_int record_launch(void* buffer, cl_command_queue queue, const void* properties, cl_kernel own,
                     cl_uint dimensions, const size_t* offset, const size_t* global,
                     const size_t* local, cl_uint wait_count, const void* wait_for, void* point,
                     void* handle) {
  return drop_in::guarded_call([&] {
    if (const std::optional<PackedKernel> kernel = kernel_to_compare(own)) {
      const std::lock_guard lock(lasting<Comparison>().mutex);
      send_verdict(*kernel, {EventKind::kUncompared, "it is launched from a command buffer"});
    }
    return driver_function(record_launch, kRecordLaunch, own)(buffer, queue, properties, own,
                                                              dimensions, offset, global, local,
                                                              wait_count, wait_for, point, handle);
  });
}

template <size_t kName>
cl_int set_pointer(cl_kernel kernel, cl_uint position, const void* pointer) {
  return drop_in::guarded_call([&] {
    forget_argument(kernel, position);
    return driver_function(set_pointer<kName>, kSetPointer[kName], kernel)(kernel, position,
                                                                           pointer);
  });
}

void* in_place_of(void* found, const char* name) {
  static const std::map<std::string_view, void*> kOwn = {
      {kRecordLaunch, reinterpret_cast<void*>(record_launch)},
      {kSetPointer[0], reinterpret_cast<void*>(set_pointer<0>)},
      {kSetPointer[1], reinterpret_cast<void*>(set_pointer<1>)},
      {kSetPointer[2], reinterpret_cast<void*>(set_pointer<2>)}};
  return found != nullptr && kOwn.contains(name) ? kOwn.at(name) : found;
}

}  // namespace

void keep_source(const drop_in::DeviceBuild& build) {
  if (!build.has_executable() || !build.request || build.units.empty()) return;
  RecordedProgram program;
  for (const auto& unit : build.units) {
    program.units.push_back({{unit.text}, unit.options, unit.headers});
  }
  try {
    sdk::write_private_file(source_file(*build.request), sdk::bytes_of(program.encode()));
  } catch (const sdk::Failure&) {
    // A launch that needs the file then says that it has no source.
  }
}

void add_comparison(cl_icd_dispatch& calls, const Settings& settings) {
  lasting<Comparison>().tolerance = settings.tolerance.value();
  lasting<Comparison>().skipped = settings.skipped_kernels;
  add_argument_hooks(calls);
  add_user_event_hooks(calls);
  calls.clEnqueueNDRangeKernel = launch_range;
  calls.clEnqueueTask = launch_task;
  calls.clGetExtensionFunctionAddress = [](const char* name) {
    return in_place_of(below.clGetExtensionFunctionAddress(name), name);
  };
  calls.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return in_place_of(below.clGetExtensionFunctionAddressForPlatform(platform, name), name);
  };
}

}  // namespace clpack::layer
