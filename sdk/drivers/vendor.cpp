#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {

const Vendor& vendor_of(const Device& device) {
  for (const Vendor* vendor : kKnownVendors) {
    if (vendor->drives(device)) return *vendor;
  }
  static constexpr Vendor kUnknown;
  return kUnknown;
}

Fit Vendor::fit(const schema::Target& target, const Device& device) const {
  const auto judged = matching.fit != nullptr ? matching.fit(target, device) : std::nullopt;
  return judged.value_or(
      Fit{device.is_cpu ? "it is for a GPU" : "it is for another vendor's GPUs"});
}

std::string Vendor::native_target(const Device& device) const {
  // The GPU makers' targets are all for 64-bit addresses.
  if (device.address_bits != 64) return "local";
  if (matching.native_target == nullptr || device.architecture.empty()) return "local";
  return matching.native_target(device);
}

}  // namespace clpack::sdk
