#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {

std::span<const Vendor* const> known_vendors() {
  // PoCL and Mesa come first: they also drive the other three's hardware.
  static const std::array vendors = {&pocl_vendor(), &mesa_vendor(), &nvidia_vendor(),
                                     &amd_vendor(), &intel_vendor()};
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
