#pragma once

#include <functional>
#include <map>
#include <set>

#include "packer/compiler/source_text.hpp"

namespace clpack::packer {

// As sdk::Device::features: extensions, __opencl_c_* and CL_VERSION_x_y. Also "driver:NAME".
using Features = std::set<std::string, std::less<>>;

// A macro's text, or nothing if it is undefined.
using Definition = std::optional<std::string>;

// What each macro may be on a machine's devices. One definition means that it is known, several
// that it cannot be, and none that clang's own is right.
using MacroTable = std::map<std::string, std::vector<Definition>>;

// What a source is compiled for.
struct Machine {
  std::string triple = "spirv64-unknown-unknown";
  Strings arguments{};  // more for clang: "-mcpu=gfx1030"

  // They decide what the language has, and the macros that the driver would define.
  Features features{};

  // If set, it decides the macros in place of `features`. A portable target learns through it which
  // features the source tells apart.
  std::function<bool(const std::string& feature)> has_feature{};

  // If set, it answers for those of the driver's macros that it knows better than
  // driver_macros.cpp.
  std::function<MacroTable(const Strings& names, const Job& job)> own_macros{};

  std::string vendor_prefix{};   // see route_flags
  OpenConstant open_constant{};  // see constants_text

  // For Output::Code. What the program uses of each bitcode file is linked, in this order. The kept
  // symbols are linked in any case, since the back end may call them by itself.
  Strings libraries{};
  Strings kept_symbols{};

  uint32_t address_bits() const { return triple.starts_with("spirv32") ? 32 : 64; }

  bool has(const std::string& feature) const {
    return has_feature ? has_feature(feature) : features.contains(feature);
  }
};

}  // namespace clpack::packer
