#include "sdk/load/unfuse.hpp"

#include "sdk/drivers/vendor.hpp"
#include "sdk/load/spirv_walk.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

// From the SPIR-V specification, and that of its OpenCL instructions.
constexpr uint32_t kOpSourceExtension = 4;
constexpr uint32_t kOpExtInst = 12;
constexpr uint32_t kOpenClFma = 26;
constexpr uint32_t kOpenClMad = 42;

// Mesa inlines libclc's fma() of integer operations at every use.
bool emulates_fma(const Device& device) {
  return &vendor_of(device) == &mesa_vendor() || (device.is_cpu && !host_has_fma());
}

}  // namespace

void unfuse_spirv(MutableBytes module, const Device& device) {
  if (!emulates_fma(device)) return;
  bool is_optional = false;
  walk_spirv(module, [&](const SpirvInstruction& instruction) {
    if (instruction.opcode() == kOpSourceExtension) {
      is_optional = is_optional || instruction.text_from(1).starts_with(kOptionalFma);
    }
    if (instruction.opcode() != kOpExtInst) return true;
    if (is_optional && instruction.length() > 4 && instruction.get(4) == kOpenClFma) {
      instruction.set(4, kOpenClMad);
    }
    return is_optional;
  });
}

}  // namespace clpack::sdk
