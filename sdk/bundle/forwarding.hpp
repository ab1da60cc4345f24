// A library that takes the OpenCL loader's name. It exports all of the loader's functions, and
// passes each call to a hook, or else straight to the system's real loader. Where the system has no
// loader, it reports no platforms.
#pragma once

#include <clpack/drop_in.h>

#include <span>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk::bundle {

// An OpenCL dispatch table. A function that it lacks is null.
using DispatchTable = std::span<const clpack_hook>;

// Each library that links forwarding.cpp defines this. It is called once, at the application's
// first OpenCL call, when no driver has been loaded yet. The result must last for good.
DispatchTable start_hooks(DispatchTable loader);

}  // namespace clpack::sdk::bundle
