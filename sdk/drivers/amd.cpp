// AMD's own drivers: ROCm on Linux, and the same runtime over PAL on Windows.
#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {
namespace {

class Amd final : public Vendor {
 public:
  bool drives(const Device& device) const override {
    return device.platform == "AMD Accelerated Parallel Processing";
  }

  // The device's name is its target id, "gfx90a:sramecc+:xnack-". Drivers that name it otherwise
  // ("Ellesmere"), or that compile through HSAIL, load no code objects.
  std::string architecture(cl_device_id /*id*/, const Device& device) const override {
    const bool loads_code_objects =
        device.name.starts_with("gfx") && !contains(device.driver_version, "HSAIL");
    return loads_code_objects ? device.name : std::string();
  }

  // As the runtime's Isa::isCompatible: the same processor, and each feature that the code sets.
  Fit fit(const schema::Target& target, const Device& device) const override {
    if (target.form() != schema::Form::AmdCodeObject) return Vendor::fit(target, device);
    const auto code = split(view(target.architecture()), ":");
    const auto gpu = split(device.architecture, ":");
    if (gpu.empty()) return {"the driver loads no code objects"};
    const auto gpu_has = [&](std::string_view part) {
      return std::ranges::find(gpu, part) != gpu.end();
    };
    if (code.empty() || code.front() != gpu.front() || !std::ranges::all_of(code, gpu_has)) {
      return {concat("it is for ", view(target.architecture()), ", and the device is ",
                     device.architecture)};
    }
    // Code that leaves a feature open must allow for both settings, and is slower.
    return {"", static_cast<int>(gpu.size()) - static_cast<int>(code.size())};
  }

  std::string native_target(const Device& device) const override {
    if (device.architecture.empty()) return "local";
    return "amd:" + device.architecture.substr(0, device.architecture.find(':'));
  }

  std::vector<EnvironmentSetting> cache_settings(
      const std::filesystem::path& /*folder*/) const override {
    return {{"AMD_COMGR_CACHE", "0"}};
  }

  std::vector<std::string_view> libraries() const override { return {"amdocl", "amd_comgr"}; }

  // The code object manager stores what it compiles or links. Machine code needs neither.
  bool writes_to_disk(schema::Form form, const Device& /*device*/) const override {
    return form != schema::Form::AmdCodeObject && form != schema::Form::DriverBinary;
  }
};

}  // namespace

const Vendor& amd_vendor() {
  static const Amd kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
