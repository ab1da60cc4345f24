#include "selftest/worker.hpp"

#include <clpack/embedded.h>

#include <fstream>
#include <iostream>
#include <random>

#include "sdk/base/text.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::selftest {
namespace {

// The loader is opened at run time, so that the self-test starts on a machine that has none.
template <class Function>
Function* loader_function(const char* name) {
  static void* const loader = sdk::open_opencl_loader();
  Function* function = nullptr;
  if (loader == nullptr || !sdk::find_function(loader, name, function)) {
    throw std::runtime_error(sdk::concat("this machine has no OpenCL loader with ", name));
  }
  return function;
}

#define CLPACK_CL(name) loader_function<decltype(name)>(#name)
#define CLPACK_CHECKED(name, ...) sdk::check_opencl(CLPACK_CL(name)(__VA_ARGS__), #name)
#define CLPACK_CREATED(name, ...)                              \
  [&] {                                                        \
    cl_int error = CL_SUCCESS;                                 \
    auto* const object = CLPACK_CL(name)(__VA_ARGS__, &error); \
    sdk::check_opencl(error, #name);                           \
    return object;                                             \
  }()

void write_answer(std::string_view bytes) {
  if (!(std::ofstream(kAnswerFile, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write to the temporary folder");
  }
}

// Each device's description ends with a form feed.
void describe_devices() {
  constexpr std::array<std::pair<const char*, cl_device_info>, 6> kProperties = {
      {{"", CL_DEVICE_NAME},
       {"  vendor: ", CL_DEVICE_VENDOR},
       {"  version: ", CL_DEVICE_VERSION},
       {"  driver: ", CL_DRIVER_VERSION},
       {"  language: ", CL_DEVICE_OPENCL_C_VERSION},
       {"  extensions: ", CL_DEVICE_EXTENSIONS}}};
  std::string text;
  for (cl_device_id device : sdk::all_devices()) {
    for (const auto& property : kProperties) {
      text += sdk::concat(
          property.first,
          sdk::query_text("clGetDeviceInfo", CLPACK_CL(clGetDeviceInfo), device, property.second),
          '\n');
    }
    text += sdk::concat(
        "  platform: ", sdk::platform_text(sdk::platform_of(device), CL_PLATFORM_NAME), "\n\f");
  }
  write_answer(text);
}

struct Session {
  cl_device_id device;
  cl_context context = CLPACK_CREATED(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
};

// As docs/testing.md says of the kernel corpus.
void run_kernel(const Session& session, cl_program program, const char* name) {
  constexpr size_t kItems = 256;
  constexpr size_t kGroup = 64;
  std::array<float, kItems> values{};
  for (size_t i = 0; i < kItems; ++i) values[i] = static_cast<float>(i) * 0.01F;

  cl_command_queue queue = CLPACK_CREATED(clCreateCommandQueue, session.context, session.device, 0);
  cl_kernel kernel = CLPACK_CREATED(clCreateKernel, program, name);
  cl_mem buffer = CLPACK_CREATED(clCreateBuffer, session.context, CL_MEM_COPY_HOST_PTR,
                                 sizeof values, values.data());
  CLPACK_CHECKED(clSetKernelArg, kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  CLPACK_CHECKED(clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &kItems, &kGroup, 0, nullptr,
                 nullptr);
  CLPACK_CHECKED(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0,
                 nullptr, nullptr);
  write_answer({reinterpret_cast<const char*>(values.data()), sizeof values});
  CLPACK_CHECKED(clReleaseKernel, kernel);
}

// The salt is larger than any input.
std::string canary_options(const char* name, bool is_salted) {
  constexpr unsigned kLeastSalt = 1 << 20;
  return sdk::concat(
      "-DCANARY=", name,
      is_salted ? sdk::concat(" -DSALT=", kLeastSalt + (std::random_device()() >> 9)) : "");
}

void run_from_source(const Job& job) {
  const Session session{sdk::all_devices().at(job.device)};
  const bool is_canary = job.program == kCanaryProgram;
  const char* text = kernel_sources().at(job.program).c_str();
  const std::string options = is_canary ? canary_options(kSourceCanary, true) : "";
  cl_program program =
      CLPACK_CREATED(clCreateProgramWithSource, session.context, 1, &text, nullptr);
  const cl_int error =
      CLPACK_CL(clBuildProgram)(program, 1, &session.device, options.c_str(), nullptr, nullptr);
  std::cout << sdk::query_text("clGetProgramBuildInfo", CLPACK_CL(clGetProgramBuildInfo), program,
                               session.device, CL_PROGRAM_BUILD_LOG);
  sdk::check_opencl(error, "clBuildProgram");
  run_kernel(session, program, is_canary ? kSourceCanary : "work");
}

Pack open_tested_pack(const PackFiles& files) {
  OpenOptions options;
  options.cache_folder = std::filesystem::absolute("cache");
  if (files.pack.empty()) return embedded::open_selftest(options);
  const Keys keys =
      Keys::from_files(sdk::path_from_utf8(files.signer), sdk::path_from_utf8(files.product_key));
  return Pack::open(sdk::path_from_utf8(files.pack), keys, options);
}

Origin origin_named(const std::string& name) {
  for (const Origin origin : {Origin::native, Origin::ptx, Origin::spirv, Origin::translated}) {
    if (name == to_string(origin)) return origin;
  }
  return Origin::cache;
}

void run_from_pack(const Job& job) {
  const Pack pack = open_tested_pack(job.files);
  const Session session{sdk::all_devices().at(job.device)};
  const Origin origin = origin_named(job.way);
  const bool is_canary = job.program == kCanaryProgram;
  // A native binary has the salt that it was packed with.
  const std::string options =
      is_canary ? canary_options(kPackedCanary, origin != Origin::native) : "";
  LoadOptions how;
  how.keep_build_log = true;
  // The SDK keeps no cache in a process with raised privileges.
  if (origin == Origin::cache && !sdk::has_raised_privileges()) {
    how.origins = {Origin::cache, Origin::ptx, Origin::spirv, Origin::translated};
    pack.prepare(session.context, {session.device}, {{job.program, options}}, how);
  }
  how.origins = {origin};
  const Program program = pack.load(session.context, session.device, job.program, options, how);
  std::cout << program.report().text() << std::flush;
  run_kernel(session, program.get(), is_canary ? kPackedCanary : "work");
}

WorkerStatus status_after(const Error& error) {
  if (error.status() != CLPACK_ERROR_NO_CANDIDATE) return kFailed;
  const auto failed = [](const auto& one) { return one.outcome == CLPACK_OUTCOME_FAILED; };
  return std::ranges::any_of(error.report().candidates(), failed) ? kRefused : kNothingToLoad;
}

}  // namespace

std::string Job::encode() const {
  return sdk::concat(way, '\n', device, '\n', program, '\n', files.pack, '\n', files.signer, '\n',
                     files.product_key, '\n');
}

Job Job::decode(std::string_view text) {
  const auto line = [&] { return std::string(sdk::take_line(text)); };
  return {line(), std::stoul(line()), line(), {line(), line(), line()}};
}

WorkerStatus run_worker() try {
  constexpr uint64_t kLongestJob = 1 << 20;
  const Job job = Job::decode(sdk::text_of(sdk::read_file(kJobFile, kLongestJob)));
  if (job.way == kListDevices) {
    describe_devices();
  } else if (job.way == kFromSource) {
    run_from_source(job);
  } else {
    run_from_pack(job);
  }
  return kAnswered;
} catch (const Error& error) {
  std::cout << error.what() << '\n' << error.report().build_log() << std::flush;
  return status_after(error);
} catch (const std::exception& error) {
  std::cout << error.what() << '\n' << std::flush;
  return kFailed;
}

}  // namespace clpack::selftest
