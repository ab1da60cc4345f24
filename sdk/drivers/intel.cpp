// Intel's compute runtime (NEO), for its GPUs.
#include "sdk/base/text.hpp"
#include "sdk/drivers/intel_versions.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace intel_gpu {
namespace {

// From cl_intel_device_attribute_query.
constexpr cl_device_info kIpVersion = 0x4250;
constexpr cl_device_info kDeviceId = 0x4251;

bool drives(const Device& device) {
  return !device.is_cpu && device.platform.starts_with("Intel(R) OpenCL");
}

std::string architecture(cl_device_id id, const Device& /*device*/) {
  cl_uint ip = 0;
  if (!optional_device_info(id, kIpVersion, sizeof ip, &ip)) return {};
  if (is_intel_ip_version(ip)) return intel_ip_version_name(ip);
  cl_uint pci_id = 0;
  optional_device_info(id, kDeviceId, sizeof pci_id, &pci_id);
  return std::string(intel_ip_version_on_old_driver(ip, pci_id));
}

// The rule of the driver's validateTargetDevice: the binary has the GPU's whole IP version,
// stepping included, or a version that the driver accepts as a substitute.
std::optional<Fit> fit(const schema::Target& target, const Device& device) {
  if (target.form() != schema::Form::IntelBinary) return std::nullopt;
  if (device.architecture.empty()) return Fit{"the driver does not give the device's IP version"};
  const std::string_view release = intel_driver_release(device);
  const std::string_view code = view(target.architecture());
  const bool is_own = code == device.architecture;
  if (!is_own && !intel_driver_substitutes(code, device.architecture, release)) {
    return Fit{concat("it is for IP version ", code, ", and the device is ", device.architecture)};
  }
  // min_driver is a Linux release, "24.45.31740", and the caller compares it on Linux. A Windows
  // driver's release is known only to the year and week, so only those are compared here.
  const std::string_view least = view(target.min_driver());
  if (is_intel_windows_version(device.driver_version) && !is_intel_windows_version(least) &&
      !version_at_least(release, least.substr(0, least.find('.', least.find('.') + 1)))) {
    return Fit{concat("it needs driver release ", least, ", and Windows driver ",
                      device.driver_version, " may be older")};
  }
  return Fit{std::nullopt, is_own ? 0 : 1};
}

std::string target_for(const Device& device) {
  return intel_gpu_needs_ir(device.architecture) ? "spirv" : "intel:" + device.architecture;
}

// Drivers before 2023 know only cl_cache_dir, and store nothing if that folder is missing.
constexpr auto kCache = std::to_array<DriverSetting>({
    {"NEO_CACHE_PERSISTENT", Override::kSet, "0", ReadAt::kStart},
    {"cl_cache_dir", Override::kSetToFolder, "absent", ReadAt::kStart},
});

// The driver reads its debugging variables only if NEOReadDebugKeys is set. Its compiler always
// reads those that start with IGC_.
constexpr auto kDumps = std::to_array<DriverSetting>({
    {"DumpZEBin"},
    {"DumpKernels"},
    {"Inject*BuildOptions"},
    {"NEO_*Dump*"},
    {"NEO_*Inject*BuildOptions"},
    {"IGC_*Dump*"},
    {"IGC_Print*"},
    {"IGC_EnableDebugging"},
    {"IGC_LLVMCommandLine"},
    {"IGC_VISAOptions"},
});

std::optional<Path> dump_configuration() {
  const std::string reads_keys = environment_variable("NEOReadDebugKeys");
  if (reads_keys.empty() || reads_keys == "0") return std::nullopt;
  for (const char* file : {"igdrcl.config", "neo.config"}) {
    if (is_there(file)) return file;
  }
  return std::nullopt;
}

}  // namespace
}  // namespace intel_gpu

constinit const Vendor kIntelGpu{
    .name = "intel",
    .drives = intel_gpu::drives,
    .matching = {intel_gpu::architecture, intel_gpu::fit, intel_gpu::target_for},
    .disk = {.writes = Writes::kWhatItCompiles,
             .cache_settings = intel_gpu::kCache,
             .dump_settings = intel_gpu::kDumps,
             .libraries = "igdrcl",
             .knows_all_caches = on_every_device,
             .dump_configuration = intel_gpu::dump_configuration},
    .compiling = {.reloads_binary = true},
};

}  // namespace clpack::sdk
