#include "packer/targets/local/driver_client.hpp"

#include "packer/support/device_json.hpp"
#include "packer/support/files.hpp"
#include "packer/support/process.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// One run of the worker. Files in its folder carry the request and the answer (see
// driver_worker.cpp), since drivers print what they like.
class WorkerRun {
 public:
  WorkerRun() = default;

  WorkerRun(const sdk::Device& device, ByteView code)
      : who_(fmt::format("the driver of {} ({})", device.name, device.platform)) {
    write_scratch(folder_ / "device", format_device_list({device}));
    write_scratch(folder_ / "code", code);
  }

  Path operator/(const Path& name) const { return folder_ / name; }

  void start(const std::vector<std::string>& request,
             std::map<std::string, std::string> environment = {}) const {
    const Path caches = folder_ / "caches";
    std::filesystem::create_directory(caches);
    environment["TMPDIR"] = caches;
    Command command{.arguments = {own_executable(), "driver-worker", folder_.path()},
                    .environment = std::move(environment)};
    command.arguments.insert(command.arguments.end(), request.begin(), request.end());

    const Finished finished = run(command);
    if (finished.failure) fail("{} {}\n{}", who_, *finished.failure, finished.errors);
    if (std::filesystem::exists(folder_ / "refusal")) {
      throw DriverRefusal(fmt::format("{} refused it: {}", who_, read_text(folder_ / "refusal")));
    }
  }

 private:
  std::string who_ = "an OpenCL driver, asked for its devices,";
  ScratchFolder folder_;
};

}  // namespace

const std::string& local_device_list() {
  static const std::string kList = [] {
    const WorkerRun worker;
    worker.start({"devices"});
    return read_text(worker / "devices");
  }();
  return kList;
}

std::vector<sdk::Device> local_devices() {
  return parse_device_list(local_device_list(), "the list of this machine's devices");
}

Bytes build_on_driver(const sdk::Device& device, const DriverRequest& request) {
  const WorkerRun worker(device, request.input.bytes);
  write_scratch(worker / "options", request.input.options);
  const std::vector<std::string> build = {request.object ? "compile" : "build",
                                          std::to_string(static_cast<int>(request.input.kind))};
  if (auto environment = request.earlier_build; !environment.empty()) {
    environment.insert(request.environment.begin(), request.environment.end());
    worker.start(build, std::move(environment));
  }
  worker.start(build, request.environment);
  return read_bytes(worker / "binary");
}

std::vector<std::string> load_on_driver(const sdk::Device& device, schema::Form form,
                                        ByteView payload, const std::string& options) {
  const WorkerRun worker(device, payload);
  write_scratch(worker / "options", options);
  worker.start({"load", std::to_string(static_cast<int>(sdk::input_kind_of(form)))});
  const std::string list = read_text(worker / "kernels");
  const std::vector<std::string_view> names = sdk::split(list, "\n");
  return {names.begin(), names.end()};
}

}  // namespace clpack::packer
