// PoCL. It keeps every program as files in its cache folder, and runs kernels from there.
#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

class Pocl final : public Vendor {
 public:
  // A variable can override the platform's name, but not its version.
  bool drives(const Device& device) const override {
    return device.platform == "Portable Computing Language" ||
           contains(device.platform_version, "PoCL");
  }

  // Its temporary files go there too. POCL_KERNEL_CACHE=0 would not stop the writing.
  std::vector<EnvironmentSetting> cache_settings(const Path& folder) const override {
    return {{"POCL_CACHE_DIR", to_utf8(folder / "pocl")}};
  }

  // It reads the variable when first asked for devices, which ocl-icd does to sort the platforms.
  std::vector<std::string_view> libraries() const override { return {"libpocl", "pocl.dll"}; }

  bool writes_to_disk(schema::Form /*form*/, const Device& /*device*/) const override {
    return true;
  }

  // It generates machine code at a kernel's first launch, or for all of them when asked.
  bool binary_is_costly() const override { return true; }
};

}  // namespace

const Vendor& pocl_vendor() {
  static const Pocl kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
