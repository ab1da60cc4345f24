// clpack driver-worker FOLDER devices | build KIND | compile KIND | load KIND
//
// It reads the files `device`, `code` and `options` in FOLDER, and writes `devices`, `binary`,
// `kernels` or `refusal`.
#include <cstdio>
#include <cstdlib>

#include "packer/support/device_answers.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/files.hpp"
#include "packer/targets/local/driver_client.hpp"
#include "packer/targets/local/kind.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/drivers/program.hpp"

namespace clpack::packer {
namespace {

// The worker's process ends with its one request, so nothing here is released.
class WorkerSession {
 public:
  WorkerSession(const Path& folder, sdk::InputKind kind)
      : input_{kind, sdk::Secret(read_bytes(folder / "code")), read_text(folder / "options")} {
    const sdk::Device wanted = parse_device_list(read_text(folder / "device"), "device").at(0);
    for (cl_device_id id : sdk::all_devices()) {
      if (device_ == nullptr && sdk::identify(id) == wanted) device_ = id;
    }
    if (device_ == nullptr) fail("the device is gone");
    cl_int error = CL_SUCCESS;
    context_ = sdk::opencl().clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error);
    sdk::check_opencl(error, "clCreateContext");
  }

  cl_program load() const { return sdk::build_input(context_, {&device_, 1}, input_).release(); }

  // Writes the binary of the built program, or else of the compiled object.
  void save(bool object, const Path& binary) const {
    cl_program program =
        object ? sdk::compile_input(context_, {&device_, 1}, input_).release() : load();
    write_scratch(binary, sdk::program_binary(program, device_));
  }

 private:
  sdk::DriverInput input_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
};

// A line for each. Creating each kernel shows that the program really has it.
std::string list_driver_kernels(cl_program program) {
  std::string list;
  for (const std::string& name : sdk::kernel_names(program)) {
    cl_int error = CL_SUCCESS;
    sdk::opencl().clCreateKernel(program, name.c_str(), &error);
    if (error != CL_SUCCESS) {
      throw sdk::Refusal(fmt::format("creating {} gave {}", name, sdk::opencl_error_name(error)));
    }
    list += name + '\n';
  }
  return list;
}

std::vector<cl_device_id> devices_if_any() {
  try {
    return sdk::all_devices();
  } catch (const sdk::Failure& failure) {
    if (failure.status() != CLPACK_ERROR_NO_OPENCL) throw;
    return {};
  }
}

void serve_driver_request(const std::vector<std::string>& arguments) {
  const Path folder = arguments[0];
  const std::string& verb = arguments[1];
  if (verb == "devices") {
    write_scratch(folder / "devices", format_devices_with_answers(devices_if_any()));
    return;
  }
  const WorkerSession session(folder, static_cast<sdk::InputKind>(std::stoi(arguments.at(2))));
  // Drivers may write files into the working folder. It changes only now that they are loaded,
  // since OCL_ICD_VENDORS may be a relative path.
  std::filesystem::current_path(folder);
  try {
    if (verb == "load") {
      write_scratch(folder / "kernels", list_driver_kernels(session.load()));
    } else {
      session.save(verb == "compile", folder / "binary");
    }
  } catch (const sdk::Refusal& refusal) {
    write_scratch(folder / "refusal", fmt::format("{}\n{}", refusal.what(), refusal.build_log));
  }
}

}  // namespace

int driver_worker_main(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw UsageError("driver-worker is for clpack's own use");
  int status = EXIT_SUCCESS;
  try {
    sdk::redirect_all_drivers(std::filesystem::absolute(arguments[0]) / "caches");
    serve_driver_request(arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    status = EXIT_FAILURE;
  }
  // The answer is complete, and some drivers crash or linger in their exit handlers.
  std::_Exit(status);
}

}  // namespace clpack::packer
