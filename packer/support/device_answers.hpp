// What an application may ask a device before it chooses its build options. `clpack devices --json`
// adds the answers to each identity, and --as gives them to an application in place of a driver's.
#pragma once

#include <clpack/clpack.h>

#include <map>
#include <optional>
#include <span>

#include "packer/model/error.hpp"

namespace clpack::packer {

// format_device_list for these devices, each with a member "answers".
std::string format_devices_with_answers(std::span<const cl_device_id> devices);

struct DeviceProfile {
  std::string name;
  // The bytes of each answer, by the platform's or device's query. Nothing where it is refused.
  std::map<cl_uint, std::optional<std::string>> answers;
};

// The first GPU of a device list, or else its first device. `name` is for errors. A list without
// "answers", from an older clpack, gives those that follow from the identity.
DeviceProfile parse_device_profile(std::string_view text, std::string_view name);

}  // namespace clpack::packer
