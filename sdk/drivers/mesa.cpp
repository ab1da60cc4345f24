// Mesa's two OpenCL drivers, Clover and rusticl.
#include "sdk/base/text.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/contraction.hpp"
#include "sdk/spirv/opencl_std.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/reader.hpp"
#include "sdk/spirv/typed_copies.hpp"

namespace clpack::sdk {
namespace mesa {
namespace {

bool is_own_platform(std::string_view name) { return name == "Clover" || name == "rusticl"; }

// A cache that lasts for one process would save nothing. The second name is older Mesa's.
constexpr auto kCache = std::to_array<DriverSetting>({
    {"MESA_SHADER_CACHE_DISABLE", Override::kSet, "true", ReadAt::kStart},
    {"MESA_GLSL_CACHE_DISABLE", Override::kSet, "true", ReadAt::kStart},
});

// The hardware drivers' variables have other uses too. The flag "cs" prints compute shaders.
constexpr auto kDumps = std::to_array<DriverSetting>({
    {"CLOVER_DEBUG"},
    {"CLOVER_EXTRA_*", Override::kRemove, "dump"},
    {"CLOVER_EXTRA_*", Override::kRemove, "print"},
    {"CLC_DEBUG"},
    {"RUSTICL_DEBUG"},
    {"NIR_DEBUG"},
    {"MESA_SPIRV_*DUMP_PATH"},
    {"GALLIUM_TRACE"},
    {"GALLIUM_DDEBUG"},
    {"GALLIVM_DEBUG"},
    {"LP_DEBUG"},
    {"AMD_DEBUG", Override::kRemoveFlags, "cs,all"},
    {"R600_DEBUG", Override::kRemoveFlags, "cs,all"},
    {"INTEL_DEBUG", Override::kRemoveFlags, "cs,+cs,optimizer,+optimizer,all"},
    {"INTEL_SHADER_BIN_DUMP_PATH"},
    {"ZINK_DEBUG", Override::kRemoveFlags, "spirv,nir,all"},
});

auto scratch_context(cl_device_id id) {
  cl_int error = CL_SUCCESS;
  std::unique_ptr<_cl_context, decltype(OpenCl::clReleaseContext)> context(
      opencl().clCreateContext(nullptr, 1, &id, nullptr, nullptr, &error),
      opencl().clReleaseContext);
  check_opencl(error, "clCreateContext");
  return context;
}

// Under Clover, llvmpipe reads its cache variables when the first command queue is made.
void open_llvmpipes_cache(cl_device_id id) {
  cl_device_type type = 0;
  optional_device_info(id, CL_DEVICE_TYPE, sizeof type, &type);
  if (type != CL_DEVICE_TYPE_CPU) return;
  const auto context = scratch_context(id);
  cl_int error = CL_SUCCESS;
  cl_command_queue queue = opencl().clCreateCommandQueue(context.get(), id, 0, &error);
  check_opencl(error, "clCreateCommandQueue");
  opencl().clReleaseCommandQueue(queue);
}

// rusticl reads them at its first build from source. A missing header ends that build early, and
// after that point. A bad option would not do: rusticl 26 refuses it sooner.
void open_rusticls_cache(cl_device_id id) try {
  const auto context = scratch_context(id);
  build_input(context.get(), {&id, 1},
              {InputKind::kText, Secret(bytes_of("#include <clpack/absent>")), ""});
} catch (const Refusal&) {
  return;
}

// The two drivers share their variables, so both must read them before they are restored.
void read_settings_now() {
  for (cl_platform_id platform : all_platforms()) {
    const std::string name = platform_text(platform, CL_PLATFORM_NAME);
    if (!is_own_platform(name)) continue;
    for (cl_device_id id : devices_of(platform)) {
      (name == "Clover" ? open_llvmpipes_cache : open_rusticls_cache)(id);
    }
  }
}

// Clover validates a module as if no device had cl_khr_fp16. It computes with halves all the same.
void declare_halves_as_storage(MutableBytes module) {
  for (const spirv::Instruction instruction : spirv::Module(module)) {
    if (instruction.opcode() != spirv::Op::Capability) return;
    if (!instruction.has(0, spirv::Capability::Float16)) continue;
    spirv::set_operand(module, instruction, 0,
                       static_cast<uint32_t>(spirv::Capability::Float16Buffer));
  }
}

// Clover refuses the instructions for min() and max() of floats. fmin and fmax give the same
// results wherever those are defined.
void replace_common_min_and_max(MutableBytes module) {
  using spirv::opencl_std::number_of;
  constexpr size_t kFunctionNumber = 3;  // the operand of an OpExtInst
  constexpr std::array kReplacements = {std::pair(*number_of("fmin_common"), *number_of("fmin")),
                                        std::pair(*number_of("fmax_common"), *number_of("fmax"))};
  for (const spirv::Instruction instruction : spirv::Module(module)) {
    if (instruction.opcode() != spirv::Op::ExtInst) continue;
    for (const auto& [refused, taken] : kReplacements) {
      if (!instruction.has(kFunctionNumber, refused)) continue;
      spirv::set_operand(module, instruction, kFunctionNumber, taken);
    }
  }
}

Secret adapt_spirv(Secret module, const Device& device) {
  // Mesa's fma() is libclc's software version, made of integer operations.
  spirv::replace_optional_fma_with_mad(module);
  // Without this mode, which its own builds of source have, it takes (a+b)-a for b.
  module = spirv::with_contraction_off(module);
  if (device.platform != "Clover") return module;
  declare_halves_as_storage(module);
  replace_common_min_and_max(module);
  return spirv::with_typed_copies(module);
}

}  // namespace
}  // namespace mesa

// Mesa's "binaries" are IR, and it caches the machine code that it makes from them. Its OpenGL
// libraries are not listed, because each OpenCL driver reads the variables again for itself.
constinit const Vendor kMesa{
    .name = "mesa",
    .drives = [](const Device& device) { return mesa::is_own_platform(device.platform); },
    .disk = {.writes = Writes::kEverything,
             .cache_settings = mesa::kCache,
             .dump_settings = mesa::kDumps,
             .libraries = "libMesaOpenCL libRusticlOpenCL",
             .knows_all_caches = on_every_device,
             .read_settings_now = mesa::read_settings_now},
    .compiling = {.adapt_spirv = mesa::adapt_spirv},
};

}  // namespace clpack::sdk
