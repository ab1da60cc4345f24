// A portable target is compiled before its device is known. Where the source tests the device's
// macros, each class of devices that it tells apart needs a module of its own.
#pragma once

#include "packer/compiler/machine.hpp"

namespace clpack::packer {

struct DeviceClass {
  Features needs;
  Features lacks;
  size_t outcome = 0;  // from `outcome_on`; equal for classes that get the same code

  bool operator==(const DeviceClass&) const = default;
};

// The features that a device is so far assumed to have or lack. has() throws for any other feature,
// and classify_devices then runs `outcome_on` again, once with that feature and once without.
class PartlyKnownDevice {
 public:
  bool has(const std::string& feature) const;
  std::optional<bool> known(const std::string& feature) const;

  std::map<std::string, bool> answers;
};

// Splits all devices into classes by the features that `outcome_on` asks about. The classes do not
// overlap, and cover every device. Throws if there are too many.
std::vector<DeviceClass> classify_devices(
    const std::function<size_t(const PartlyKnownDevice&)>& outcome_on);

// "devices with cl_khr_fp64 and without cl_khr_fp16".
std::string describe_devices(const DeviceClass& devices);

}  // namespace clpack::packer
