// Intel's two drivers: the CPU runtime, and the compute runtime (NEO) for its GPUs.
#include <algorithm>
#include <array>

#include "sdk/base/text.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

constexpr cl_device_info kIntelIpVersion = 0x4250;  // from cl_intel_device_attribute_query

// Windows drivers are numbered "31.0.101.4502". Linux's and ocloc go by year and week, "23.17".
bool is_windows_numbering(std::string_view version) {
  const auto parts = split(version, ".");
  return parts.size() == 4 && (parts[2] == "100" || parts[2] == "101");
}

// A Linux release that a Windows driver is no older than. The last row is one release under both
// its numbers; the others go by date, less some months.
std::string_view linux_release_within(std::string_view windows_version) {
  constexpr std::array<std::array<std::string_view, 2>, 3> kReleases{{
      {"32.0.101.6913", "25.05"},
      {"32.0.101.5768", "24.09"},
      {"31.0.101.4502", "23.22.26370"},
  }};
  for (const auto& [windows_driver, linux_release] : kReleases) {
    if (version_at_least(windows_version, windows_driver)) return linux_release;
  }
  return "0";
}

class Intel final : public Vendor {
 public:
  bool drives(const Device& device) const override {
    return device.platform.starts_with("Intel(R) OpenCL");
  }

  std::string architecture(cl_device_id id, const Device& device) const override {
    cl_uint ip = 0;
    if (device.is_cpu || !optional_device_info(id, kIntelIpVersion, sizeof ip, &ip)) return {};
    // Until 2023 the driver gave a byte to each part. It now gives the hardware's own layout.
    if ((ip >> 22) == 0) return concat(ip >> 16, '.', (ip >> 8) & 0xff, '.', ip & 0xff);
    return concat(ip >> 22, '.', (ip >> 14) & 0xff, '.', ip & 0x3f);
  }

  // As the driver's validateTargetDevice: the whole IP version, stepping included.
  Fit fit(const schema::Target& target, const Device& device) const override {
    if (device.is_cpu) return {"it is for a GPU"};
    if (target.form() != schema::Form::IntelBinary) return Vendor::fit(target, device);
    if (device.architecture.empty()) return {"the driver does not give the device's IP version"};
    const auto versions = split(view(target.architecture()), ",");
    if (std::ranges::find(versions, device.architecture) == versions.end()) {
      return {concat("it is for IP version ", join(versions, " or "), ", and the device is ",
                     device.architecture)};
    }
    const std::string_view least = view(target.min_driver());
    if (is_windows_numbering(device.driver_version) && !is_windows_numbering(least) &&
        !version_at_least(linux_release_within(device.driver_version), least)) {
      return {concat("it needs driver release ", least, ", and Windows driver ",
                     device.driver_version, " may be older")};
    }
    return {};
  }

  std::string native_target(const Device& device) const override {
    return device.architecture.empty() ? "local" : "intel:" + device.architecture;
  }

  // Drivers before 2023 know only cl_cache_dir, and store nothing if that folder is missing.
  std::vector<EnvironmentSetting> cache_settings(
      const std::filesystem::path& folder) const override {
    return {{"NEO_CACHE_PERSISTENT", "0"}, {"cl_cache_dir", to_utf8(folder / "absent")}};
  }

  std::vector<std::string_view> libraries() const override { return {"igdrcl"}; }

  // The CPU runtime has no cache. The GPU driver stores what it compiles, with the IR.
  bool writes_to_disk(schema::Form form, const Device& device) const override {
    return !device.is_cpu && form != schema::Form::IntelBinary &&
           form != schema::Form::DriverBinary;
  }
};

}  // namespace

const Vendor& intel_vendor() {
  static const Intel kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
