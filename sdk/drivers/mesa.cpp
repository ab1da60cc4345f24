// Mesa's two OpenCL drivers, Clover and rusticl.
#include "sdk/drivers/program.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/contraction.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/reader.hpp"
#include "sdk/spirv/typed_copies.hpp"

namespace clpack::sdk {
namespace {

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

// rusticl reads its cache variables at the first build from source. An option that clang refuses
// ends that build quickly.
void open_rusticls_cache(cl_device_id id) {
  const auto context = scratch_context(id);
  const ProgramHandle program = program_from_text(context.get(), bytes_of(";"));
  try {
    compile_program(program.get(), {&id, 1}, "-no-such-option");
  } catch (const Refusal&) {
    return;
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

class Mesa final : public Vendor {
 public:
  std::string_view name() const override { return "mesa"; }

  bool drives(const Device& device) const override {
    return device.platform == "Clover" || device.platform == "rusticl";
  }

  // A cache that lasts for one process would save nothing. The second name is older Mesa's.
  DriverSettings cache_settings(const Path& /*folder*/) const override {
    return {{"MESA_SHADER_CACHE_DISABLE", "true"}, {"MESA_GLSL_CACHE_DISABLE", "true"}};
  }

  // The hardware drivers' variables have other uses too, and "cs" asks for compute shaders.
  DriverSettings dump_settings() const override {
    return removals(ReadAt::kAnyTime,
                    {"CLOVER_DEBUG", "CLOVER_EXTRA_*=*dump*", "CLOVER_EXTRA_*=*print*", "CLC_DEBUG",
                     "RUSTICL_DEBUG", "NIR_DEBUG", "MESA_SPIRV_*DUMP_PATH", "GALLIUM_TRACE",
                     "GALLIUM_DDEBUG", "GALLIVM_DEBUG", "LP_DEBUG", "AMD_DEBUG=*cs*",
                     "R600_DEBUG=*cs*", "INTEL_DEBUG=*cs*", "INTEL_DEBUG=*optimizer*",
                     "INTEL_SHADER_BIN_DUMP_PATH", "ZINK_DEBUG=*spirv*", "ZINK_DEBUG=*nir*"});
  }

  // Mesa's OpenGL libraries are not listed: each OpenCL driver opens a cache of its own, and reads
  // the variables again for it.
  std::vector<std::string_view> libraries() const override {
    return {"libMesaOpenCL", "libRusticlOpenCL"};
  }

  void finish_starting(std::span<const cl_device_id> devices) const override {
    for (cl_device_id id : devices) {
      const std::string platform = platform_text(platform_of(id), CL_PLATFORM_NAME);
      if (platform == "Clover") open_llvmpipes_cache(id);
      if (platform == "rusticl") open_rusticls_cache(id);
    }
  }

  // Mesa's "binaries" are IR, and it caches the machine code that it makes from them.
  bool writes_to_disk(schema::Form /*form*/) const override { return true; }

  bool knows_all_caches(const Device& /*device*/) const override { return true; }

  Secret adapt_spirv(Secret module, const Device& device) const override {
    // Mesa's fma() is libclc's software version, made of integer operations.
    spirv::replace_optional_fma_with_mad(module);
    // Without this mode, which its own builds of source have, it takes (a+b)-a for b.
    module = spirv::with_contraction_off(module);
    if (device.platform == "Clover") {
      declare_halves_as_storage(module);
      module = spirv::with_typed_copies(module);
    }
    return Vendor::adapt_spirv(std::move(module), device);
  }
};

}  // namespace

const Vendor& mesa_vendor() {
  static const Mesa kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
