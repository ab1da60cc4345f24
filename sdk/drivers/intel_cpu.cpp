// Intel's CPU runtime. It has no cache.
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/stack_alignment.hpp"

namespace clpack::sdk {
namespace intel_cpu {
namespace {

bool drives(const Device& device) {
  return device.is_cpu && device.platform.starts_with("Intel(R) OpenCL");
}

// The runtime's cl.cfg can turn dumps on too. Setting a variable to False overrides that file.
constexpr auto kDumps = std::to_array<DriverSetting>({
    {"CL_CONFIG_DUMP_ASM", Override::kSet, "False", ReadAt::kEachBuild},
    {"CL_CONFIG_DUMP_BIN", Override::kSet, "False", ReadAt::kEachBuild},
    {"CL_CONFIG_DUMP_DISASSEMBLY", Override::kSet, "False", ReadAt::kEachBuild},
    {"CL_CONFIG_DUMP_IR_*", Override::kRemove, "", ReadAt::kEachBuild},
    {"CL_CONFIG_USER_LOGGER", Override::kRemove, "", ReadAt::kStart},
    {"CL_CONFIG_LLVM_OPTIONS", Override::kRemove, "print"},
    {"CL_CONFIG_LLVM_OPTIONS", Override::kRemove, "dump"},
});

Secret adapt_spirv(Secret module, const Device& /*device*/) {
  // It vectorizes fma() less well than a*b+c, and never fuses mad().
  module = spirv::with_optional_fma_as_intrinsic(module);
  // Kernels from SPIR-V get a less aligned stack than those from source. They then save vector
  // registers across cache lines, which slows them.
  return spirv::with_aligned_stacks(module);
}

}  // namespace
}  // namespace intel_cpu

constinit const Vendor kIntelCpu{
    .name = "intel",
    .drives = intel_cpu::drives,
    .disk = {.dump_settings = intel_cpu::kDumps,
             .libraries = "intelocl",
             .knows_all_caches = on_every_device},
    .compiling = {.adapt_spirv = intel_cpu::adapt_spirv, .reloads_binary = true},
};

}  // namespace clpack::sdk
