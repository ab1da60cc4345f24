#include "sdk/drivers/vendor.hpp"

#include "sdk/platform/platform.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/wrap_hints.hpp"

namespace clpack::sdk {

Secret Vendor::adapt_spirv(Secret module, const Device& device) const {
  if (device.is_cpu && !host_has_fma()) spirv::replace_optional_fma_with_mad(module);
  if (!device.features.contains(spirv::kWrapHintFeature)) {
    module.truncate(spirv::remove_wrap_hints(module));
  }
  return module;
}

std::span<const Vendor* const> known_vendors() {
  // PoCL and Mesa come first: they also drive the others' hardware.
  static const std::array vendors = {&pocl_vendor(), &mesa_vendor(),         &nvidia_vendor(),
                                     &amd_vendor(),  &intel_cpu_vendor(),    &intel_vendor(),
                                     &clvk_vendor(), &opencl_on_12_vendor(), &apple_vendor()};
  return vendors;
}

const Vendor& vendor_of(const Device& device) {
  for (const Vendor* vendor : known_vendors()) {
    if (vendor->drives(device)) return *vendor;
  }
  static const Vendor unknown;
  return unknown;
}

}  // namespace clpack::sdk
