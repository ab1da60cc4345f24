// Runs requests on this machine's drivers, each in a new `clpack driver-worker` process. The
// drivers' caches are private to that process, and are removed after it. A driver that crashes or
// hangs gives an Error. None of this needs clang or LLVM.
#pragma once

#include <map>

#include "packer/model/job.hpp"
#include "sdk/drivers/driver_input.hpp"

namespace clpack::packer {

// The driver worked, but refused the code. The message has its build log.
class DriverRefusal : public Error {
 public:
  using Error::Error;
};

std::vector<sdk::Device> local_devices();
const std::string& local_device_list();  // as `clpack devices --json` prints it

struct DriverRequest {
  // Text is translated SPIR-V, or a MacroProbe's source. A vendor's source never goes to a driver.
  sdk::DriverInput input;
  bool object = false;  // clCompileProgram in place of clBuildProgram
  std::map<std::string, std::string> environment{};

  // If not empty, the code is first built with these variables added, to fill the driver's cache.
  std::map<std::string, std::string> earlier_build{};
};

// Gives CL_PROGRAM_BINARIES.
Bytes build_on_driver(const sdk::Device& device, const DriverRequest& request);

// Loads a payload as the SDK would, and gives the names of the kernels that it then has.
std::vector<std::string> load_on_driver(const sdk::Device& device, schema::Form form,
                                        ByteView payload, const std::string& options);

}  // namespace clpack::packer
