// What is particular to one family of drivers. Each has a file of its own, which fills in a Vendor.
// A function that is null stands for the behaviour of a driver that we know nothing about.
#pragma once

#include <clpack/clpack.h>

#include "sdk/drivers/disk_policy.hpp"
#include "sdk/drivers/driver_input.hpp"
#include "sdk/format/index.hpp"
#include "sdk/translate/translate.hpp"

namespace clpack::sdk {

struct Fit {
  Mismatch mismatch;
  int distance = 0;  // among the payloads that fit a device, the lowest is tried first
};

// Which GPU payloads run on a vendor's devices.
struct Matching {
  // Gives Device::architecture, from the vendor's own queries and the rest of `device`.
  std::string (*architecture)(cl_device_id id, const Device& device) = nullptr;

  // Judges a GPU payload of any vendor. The caller checks Target::min_driver, needs and lacks.
  std::optional<Fit> (*fit)(const schema::Target& target, const Device& device) = nullptr;

  // The manifest target for a device whose architecture is known.
  std::string (*native_target)(const Device& device) = nullptr;
};

// How a vendor's driver is best given portable code.
struct Compiling {
  // Works round the driver's faults. Throws Refusal if no form of the module would do.
  Secret (*adapt_spirv)(Secret module, const Device& device) = nullptr;

  // Takes the place of translate_to_opencl_c.
  Translation (*translate)(ByteView module, const Device& device) = nullptr;

  // An option for text that any version of OpenCL C would compile.
  const char* (*quickest_language)(const Device& device) = nullptr;

  // Whether the SDK turns this kind into machine code itself, and the function that does so.
  bool (*compiles_in_memory)(InputKind kind) = nullptr;
  Secret (*compile)(const DriverInput& input, const Device& device) = nullptr;

  // The start of the names of the variables through which a user adds to every build's options.
  std::string_view option_variables{};

  // Whether its binary is known to load again quickly, and to hold less than the text or module.
  // The application then gets a program that is made from the binary.
  bool reloads_binary = false;
};

struct Vendor {
  std::string_view name = "other";  // the NAME of the feature "driver:NAME"

  // Whether the device belongs to this driver, judged from the strings in `device` alone.
  bool (*drives)(const Device& device) = nullptr;

  Matching matching{};
  DiskPolicy disk{};
  Compiling compiling{};

  // Whether a GPU payload (Cubin, Ptx, AmdCodeObject, IntelBinary) runs on one of its devices.
  Fit fit(const schema::Target& target, const Device& device) const;

  // The manifest target that would give one of its devices a native binary.
  std::string native_target(const Device& device) const;
};

extern const Vendor kAmd, kApple, kClvk, kIntelCpu, kIntelGpu, kMesa, kNvidia, kOpenClOn12, kPocl;

// PoCL and Mesa come first: they also drive the others' hardware.
inline constexpr std::array kKnownVendors = {&kPocl,     &kMesa, &kNvidia,     &kAmd,  &kIntelCpu,
                                             &kIntelGpu, &kClvk, &kOpenClOn12, &kApple};

const Vendor& vendor_of(const Device& device);

// A feature that all of one vendor's devices have. A payload needs or lacks it if its source tests
// a macro such as __NV_CL_C_VERSION.
inline std::string driver_feature(std::string_view vendor) {
  return "driver:" + std::string(vendor);
}

}  // namespace clpack::sdk
