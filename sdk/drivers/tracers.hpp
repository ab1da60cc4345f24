// Known tools that would see the code, although the SDK gives it straight to the driver.
#pragma once

#include "sdk/drivers/device.hpp"

namespace clpack::sdk {

// Throws CLPACK_ERROR_TRACED, with the tool's name, if one is in the process or drives the device.
void refuse_tracers(const Device& device);

}  // namespace clpack::sdk
