// PoCL. It keeps every program as files in its cache folder, and runs kernels from there.
#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/barrier_loads.hpp"
#include "sdk/spirv/barrier_tails.hpp"
#include "sdk/spirv/reader.hpp"

namespace clpack::sdk {
namespace pocl {
namespace {

// A variable can override the platform's name, but not its version.
bool drives(const Device& device) {
  return device.platform == "Portable Computing Language" ||
         contains(device.platform_version, "PoCL");
}

// PoCL's temporary files go to this folder too. POCL_KERNEL_CACHE=0 would not stop the writing.
constexpr DriverSetting kCache{"POCL_CACHE_DIR", Override::kSetToFolder, "pocl", ReadAt::kStart};

// These print code, hand it to a program, or write kernels' names to the working folder.
constexpr auto kDumps = std::to_array<DriverSetting>({
    {"POCL_DEBUG_LLVM_*"},
    {"POCL_CUDA_DUMP_NVVM"},
    {"POCL_TRACING"},
    {"POCL_BITCODE_FINALIZER"},
    {"POCL_DUMP_*"},
});

// PoCL 6 builds SPIR-V that has wait_group_events, and then aborts the process at the first launch.
// And it gets a barrier in a `noinline` function wrong.
void adapt_to_pocl_6(MutableBytes module) {
  constexpr size_t kFunctionControl = 2;  // the operand
  for (const spirv::Instruction instruction : spirv::Module(module)) {
    if (instruction.opcode() == spirv::Op::GroupWaitEvents) {
      throw Refusal("this driver cannot run wait_group_events from SPIR-V");
    }
    if (instruction.opcode() != spirv::Op::Function) continue;
    const uint32_t control = instruction.operand(kFunctionControl);
    spirv::set_operand(module, instruction, kFunctionControl,
                       control & ~spirv::function_control::kDontInline);
  }
}

// Whether another variable may overwrite a private one whose lifetime has ended in one work-item.
bool ends_lifetimes_early(const Device& device) {
  return device.is_cpu && !version_at_least(device.driver_version, "7.2");
}

bool is_lifetime_end(const spirv::Instruction& instruction) {
  return instruction.opcode() == spirv::Op::LifetimeStop;
}

// Workarounds for two faults in how PoCL turns a kernel into loops over its work-items. Source
// builds have them too, in whichever kernels LLVM happens to give the wrong shape.
Secret with_sound_barriers(ByteView module, const Device& device) {
  if (!device.is_cpu) return Secret(module);
  Secret mended = spirv::with_one_tail_per_barrier(module);
  if (!device.driver_version.starts_with("7.")) return mended;
  return spirv::with_volatile_loads_before_barriers(mended);
}

Secret adapt_spirv(Secret module, const Device& device) {
  if (device.is_cpu && device.driver_version.starts_with("6.")) adapt_to_pocl_6(module);
  if (ends_lifetimes_early(device)) {
    module.truncate(spirv::remove_instructions(module, is_lifetime_end));
  }
  return with_sound_barriers(module, device);
}

Translation translate_for(ByteView module, const Device& device) {
  const bool is_pocl_7 =
      ends_lifetimes_early(device) && version_at_least(device.driver_version, "7.0");
  return translate_to_opencl_c(with_sound_barriers(module, device),
                               is_pocl_7 ? Dialect::pocl7 : Dialect::standard);
}

// PoCL 3 spends half of a build on its header, which is longer in its default language, 3.0.
const char* quickest_language(const Device& device) {
  return device.driver_version.starts_with("3.") ? " -cl-std=CL1.2" : "";
}

}  // namespace
}  // namespace pocl

// For a GPU or a remote device, PoCL passes the code to another driver, whose caches we do not
// know.
constinit const Vendor kPocl{
    .name = "pocl",
    .drives = pocl::drives,
    .disk = {.writes = Writes::kEverything,
             .cache_settings = {&pocl::kCache, 1},
             .own_folder = "pocl",
             .dump_settings = pocl::kDumps,
             .libraries = "libpocl pocl.dll",
             .knows_all_caches = [](const Device& device) { return device.is_cpu; }},
    .compiling = {.adapt_spirv = pocl::adapt_spirv,
                  .translate = pocl::translate_for,
                  .quickest_language = pocl::quickest_language,
                  .reloads_binary = true},
};

}  // namespace clpack::sdk
