// Intel's CPU runtime. It has no cache.
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/stack_alignment.hpp"

namespace clpack::sdk {
namespace {

class IntelCpu final : public Vendor {
 public:
  std::string_view name() const override { return "intel"; }

  bool drives(const Device& device) const override {
    return device.is_cpu && device.platform.starts_with("Intel(R) OpenCL");
  }

  Fit fit(const schema::Target& /*target*/, const Device& /*device*/) const override {
    return {"it is for a GPU"};
  }

  // The runtime's cl.cfg can turn dumps on too. Setting a variable to False overrides that file.
  DriverSettings dump_settings() const override {
    return {{"CL_CONFIG_DUMP_ASM", "False", ReadAt::kEachBuild},
            {"CL_CONFIG_DUMP_BIN", "False", ReadAt::kEachBuild},
            {"CL_CONFIG_DUMP_DISASSEMBLY", "False", ReadAt::kEachBuild},
            {"CL_CONFIG_DUMP_IR_*", std::nullopt, ReadAt::kEachBuild},
            {"CL_CONFIG_USER_LOGGER", std::nullopt, ReadAt::kStart},
            {"CL_CONFIG_LLVM_OPTIONS=*print*", std::nullopt, ReadAt::kAnyTime},
            {"CL_CONFIG_LLVM_OPTIONS=*dump*", std::nullopt, ReadAt::kAnyTime}};
  }

  std::vector<std::string_view> libraries() const override { return {"intelocl"}; }

  bool knows_all_caches(const Device& /*device*/) const override { return true; }

  Secret adapt_spirv(Secret module, const Device& device) const override {
    // It vectorizes fma() less well than a*b+c, and never fuses mad().
    module = spirv::with_optional_fma_as_intrinsic(module);
    // Kernels from SPIR-V get a less aligned stack than those from source. They then save vector
    // registers across cache lines, which slows them.
    module = spirv::with_aligned_stacks(module);
    return Vendor::adapt_spirv(std::move(module), device);
  }
};

}  // namespace

const Vendor& intel_cpu_vendor() {
  static const IntelCpu kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
