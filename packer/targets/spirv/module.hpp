// Stripped, validated SPIR-V, for the portable target and for the drivers and tools that take it.
#pragma once

#include "packer/compiler/compiler.hpp"

namespace clpack::packer {

struct SpirvModule : Module {
  uint32_t version = 0;  // as Target::spirv_version
  Strings needs;         // as Target::needs
  uint32_t address_bits = 64;
};

// A machine whose open constants become specialization constants.
Machine spirv_machine(Features features, uint32_t address_bits, std::string vendor_prefix = {});

// Makes a module for a known device, from OpenCL C or from a .spv file. Throws LeftOut if the
// device lacks what the code needs. The options to build it with are
// route_flags(module.flags).replay.
SpirvModule compile_spirv(const Compiler& compiler, const Job& job, const Machine& machine);

// Validates what the compiler wrote.
SpirvModule finish_compiled_spirv(Module compiled);

// Validates a module from elsewhere, refuses unresolved imports, and removes every name but the
// kernels'. With the job's constant_bits it builds them in; without, it sets their defaults. Throws
// LeftOut if its addresses have another size.
SpirvModule finish_spirv_file(ByteView file, const Job& job, uint32_t address_bits);

// What a device must have to run a valid module, as Target::needs. Throws if no device can.
Strings spirv_needs(ByteView module);

}  // namespace clpack::packer
