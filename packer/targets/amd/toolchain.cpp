// The steps of ROCm's own compiler: clang, AMD's device libraries, LLVM's back end, then lld.
#include "packer/targets/amd/toolchain.hpp"

#include <algorithm>

#include "packer/compiler/compiler.hpp"
#include "packer/model/flags.hpp"
#include "packer/support/files.hpp"
#include "packer/support/process.hpp"
#include "packer/targets/amd/code_object.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// The extensions and features whose macros ROCm defines in a source build.
constexpr std::string_view kAmdFeatures =
    "driver:amd CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 cl_amd_media_ops cl_amd_media_ops2 "
    "cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics __opencl_c_atomic_order_acq_rel "
    "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices "
    "__opencl_c_atomic_scope_device __opencl_c_generic_address_space __opencl_c_int64 "
    "__opencl_c_program_scope_global_variables __opencl_c_read_write_images __opencl_c_subgroups "
    "__opencl_c_work_group_collective_functions";
constexpr std::string_view kAmdFeaturesFromOpenCl2 =
    "cl_khr_depth_images cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_subgroups";

constexpr const char* kCurrentAmdLibraries = "conda-forge's rocm-device-libs, or ROCm 6.4 or later";

ToolName amd_libraries_name() {
  return {"rocm_device_libs",
          {"/usr/local/lib/amdgcn/bitcode", "/opt/rocm/amdgcn/bitcode",
           "/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode",
           "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "/usr/lib/aarch64-linux-gnu/amdgcn/bitcode"},
          kCurrentAmdLibraries};
}

class AmdToolchain final : public Toolchain {
 public:
  AmdToolchain(const Target& target, AmdTargetId id, const Tools& tools)
      : target_(target),
        id_(std::move(id)),
        compiler_(tools),
        lld_(tools.require(
            {"lld", {"ld.lld-22", "/usr/lib/llvm-22/bin/ld.lld", "ld.lld"}, "Debian's lld-22"})),
        libraries_(tools.require(amd_libraries_name())) {
    if (!std::filesystem::exists(library(isa_library()))) {
      fail(
          "the device libraries in {} do not know {}. For current GPUs, install {}, and name its "
          "folder of .bc files as rocm_device_libs under [tools]",
          libraries_.string(), id_.processor, kCurrentAmdLibraries);
    }
  }

  std::string description() const override {
    return target_.device.empty() ? fmt::format("{} ({})", target_.name, id_.name) : target_.name;
  }

  std::string fingerprint() const override {
    return compiler_.llvm().fingerprint() + file_stamp(lld_) + file_stamp(libraries_);
  }

  Compiled compile(const Job& job) const override {
    if (job.sources->is_spirv) {
      constexpr const char* kReason = "machine code for AMD needs the program's OpenCL C source";
      if (target_.device.empty()) throw LeftOut(kReason);
      throw Error(kReason);
    }
    Module module = compiler_.compile(job, machine(job), protocol::Output::Code);
    const Bytes bytes = link(module.bytes);
    const GpuBinary binary = read_amd_code_object(bytes);
    // LLVM takes the processor from the functions' attributes, so a module with no kernel has none.
    // The caller reports that it has no kernel.
    if (!module.kernels.kernels.empty()) expect_architecture(binary.architecture, id_.name);

    Payload payload = gpu_payload(target_.name, schema::Form::AmdCodeObject, bytes, binary);
    payload.target.made_by = LlvmProcess::made_by();
    payload.kernels = std::move(module.kernels);
    payload.replay = amd_replay(module.flags);
    return {{std::move(payload)}, std::move(module.notes), std::move(module.read)};
  }

 private:
  Machine machine(const Job& job) const {
    Machine machine{
        .triple = "amdgcn-amd-amdhsa",
        .arguments = {"-nogpulib", "-Xclang", "-no-enable-noundef-analysis", "-mcpu=" + id_.name,
                      sdk::concat("-mcode-object-version=", id_.code_object_version())}};
    for (const auto name : sdk::split(kAmdFeatures, " ")) machine.features.emplace(name);
    if (language_of(job.flags) >= 200) {
      for (const auto name : sdk::split(kAmdFeaturesFromOpenCl2, " "))
        machine.features.emplace(name);
    }
    if (id_.has_images()) machine.features.emplace("__opencl_c_images");
    machine.own_macros = [this](const Strings& names, const Job& /*job*/) { return macros(names); };
    machine.libraries = libraries_for(job);
    machine.kept_symbols = {"__printf_alloc"};  // printf turns into calls of it while optimizing
    return machine;
  }

  // clang knows the processor's macros, but has dropped those of the wave size.
  MacroTable macros(const Strings& names) const {
    MacroTable table;
    for (const std::string& name : names) {
      if (name.starts_with("__AMDGCN_WAVEFRONT_SIZE")) {
        table[name] = {std::to_string(id_.wave_size())};
      } else if (name.starts_with("__AMDGCN_") || name.starts_with("__gfx") ||
                 name.starts_with("__GFX") || name.starts_with("__HAS_") ||
                 name.starts_with("FP_FAST_FMA")) {
        table[name] = {};
      }
    }
    return table;
  }

  Path library(const std::string& name) const { return libraries_ / (name + ".bc"); }
  std::string isa_library() const { return "oclc_isa_version_" + id_.processor.substr(3); }

  // The math flags choose among the libraries, as they do in clang.
  Strings libraries_for(const Job& job) const {
    const auto has = [&](std::string_view flag) { return std::ranges::count(job.flags, flag) > 0; };
    const bool is_relaxed = has("-cl-fast-relaxed-math");
    Strings files = {library("opencl"), library("ocml"), library("ockl"), library(isa_library()),
                     library(sdk::concat("oclc_abi_version_", id_.code_object_version(), "00"))};
    for (const auto& [setting, is_on] : std::initializer_list<std::pair<std::string_view, bool>>{
             {"daz_opt", has("-cl-denorms-are-zero") || id_.major_version() < 9},
             {"finite_only", is_relaxed || has("-cl-finite-math-only")},
             {"unsafe_math", is_relaxed || has("-cl-unsafe-math-optimizations")},
             {"correctly_rounded_sqrt", has("-cl-fp32-correctly-rounded-divide-sqrt")},
             {"wavefrontsize64", id_.wave_size() == 64}}) {
      const Path file = library(sdk::concat("oclc_", setting, is_on ? "_on" : "_off"));
      // Later releases have dropped some of the settings.
      if (std::filesystem::exists(file)) files.push_back(file);
    }
    return files;
  }

  // The runtime needs the kernels in .symtab, so only the local symbols go.
  Bytes link(ByteView object) const {
    const ScratchFolder scratch;
    write_scratch(scratch / "in.o", object);
    run_checked({.arguments = {lld_, "-flavor", "gnu", "-shared", "--no-undefined", "--discard-all",
                               "--threads=1", "in.o", "-o", "out.hsaco"},
                 .folder = scratch.path()});
    return read_bytes(scratch / "out.hsaco");
  }

  Target target_;
  AmdTargetId id_;
  Compiler compiler_;
  Path lld_;
  Path libraries_;
};

}  // namespace

std::unique_ptr<Toolchain> amd_toolchain(const Target& target, const AmdTargetId& id,
                                         const Tools& tools) {
  return std::make_unique<AmdToolchain>(target, id, tools);
}

// The math flags are in the code already, and the runtime refuses some other standard options. But
// a code object of version 4 does not say that it needs whole work-groups, so the runtime might
// choose a local size that leaves a partial group. -cl-uniform-work-group-size prevents that, and
// the runtime accepts it only with -cl-std=CL2.0 or later.
std::string amd_replay(const Strings& flags) {
  const bool is_uniform =
      language_of(flags) < 200 || std::ranges::count(flags, "-cl-uniform-work-group-size") > 0;
  return is_uniform ? "-cl-std=CL2.0 -cl-uniform-work-group-size" : "";
}

}  // namespace clpack::packer
