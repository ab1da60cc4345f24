#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace clpack::sdk {

// The features that OpenCL C 2.0 always has, and that are optional in 3.0.
inline constexpr std::array kOpenClC2Features = {"__opencl_c_atomic_order_acq_rel",
                                                 "__opencl_c_atomic_order_seq_cst",
                                                 "__opencl_c_atomic_scope_device",
                                                 "__opencl_c_atomic_scope_all_devices",
                                                 "__opencl_c_device_enqueue",
                                                 "__opencl_c_generic_address_space",
                                                 "__opencl_c_pipes",
                                                 "__opencl_c_program_scope_global_variables",
                                                 "__opencl_c_work_group_collective_functions"};

// Why a payload does not suit a device or a request, in words for a report. Nothing if it does.
using Mismatch = std::optional<std::string>;

// Everything about a device that the choice of a payload can depend on. `clpack devices --json`
// prints it.
struct Device {
  std::string platform;          // CL_PLATFORM_NAME
  std::string platform_version;  // CL_PLATFORM_VERSION
  std::string name;              // CL_DEVICE_NAME
  std::string vendor;            // CL_DEVICE_VENDOR
  std::string version;           // CL_DEVICE_VERSION
  std::string driver_version;    // CL_DRIVER_VERSION
  std::string host_cpu;          // its model and instruction sets
  std::string architecture;      // of a GPU that we know: "sm_90", "gfx90a:xnack-", "12.55.8"
  bool is_cpu = false;
  uint32_t address_bits = 64;
  std::vector<uint32_t> spirv_versions;  // as in a module's header: 0x10200 is 1.2

  // Its extensions; its __opencl_c_* features, also those that an older version implies; and
  // CL_VERSION_x_y for each OpenCL version up to its own.
  std::set<std::string, std::less<>> features;

  bool operator==(const Device&) const = default;
};

// A device's strings, with their names in JSON.
inline constexpr std::array<std::pair<const char*, std::string Device::*>, 8> kDeviceStrings = {{
    {"platform", &Device::platform},
    {"platform_version", &Device::platform_version},
    {"name", &Device::name},
    {"vendor", &Device::vendor},
    {"version", &Device::version},
    {"driver_version", &Device::driver_version},
    {"host_cpu", &Device::host_cpu},
    {"architecture", &Device::architecture},
}};

}  // namespace clpack::sdk
