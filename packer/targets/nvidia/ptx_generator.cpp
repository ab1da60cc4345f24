#include "packer/targets/nvidia/ptx_generator.hpp"

#include <charconv>

#include "packer/model/flags.hpp"
#include "packer/targets/nvidia/narrow_stores.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// What NVIDIA's compiler defines macros for, as measured on driver 580.
constexpr std::string_view kAnnouncedFeatures =
    "driver:nvidia CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_2_1 CL_VERSION_2_2 "
    "CL_VERSION_3_0 "
    "cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_fp64 cl_khr_gl_sharing "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_icd "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_nv_pragma_unroll __opencl_c_images __opencl_c_int64";

// What it compiles without saying so. Of cl_khr_fp16 it has the type, and none of the functions.
constexpr std::string_view kUnannouncedFeatures =
    "cl_khr_depth_images cl_khr_fp16 __opencl_c_atomic_order_acq_rel "
    "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices "
    "__opencl_c_atomic_scope_device __opencl_c_generic_address_space "
    "__opencl_c_program_scope_global_variables __opencl_c_read_write_images "
    "__opencl_c_work_group_collective_functions";

Features features_in(std::string_view names) {
  const std::vector<std::string_view> words = sdk::split(names, " ");
  return {words.begin(), words.end()};
}

// Those that driver_macros.cpp cannot know for every driver.
MacroTable nvidia_macros(const Strings& names, const Job& job) {
  const std::vector<Definition> undefined = {std::nullopt};
  MacroTable known = {{"__clang_major__", {"7"}},      {"__clang_minor__", {"0"}},
                      {"__clang_patchlevel__", {"1"}}, {"FP_FAST_FMA", undefined},
                      {"FP_FAST_FMAF", undefined},     {"FP_FAST_FMA_HALF", undefined}};
  known["__OPENCL_VERSION__"] = {std::to_string(language_of(job.flags))};
  std::erase_if(known, [&](const auto& row) { return std::ranges::count(names, row.first) == 0; });
  return known;
}

Machine nvidia_machine(const Path& libdevice) {
  static const Features kAnnounced = features_in(kAnnouncedFeatures);
  Machine machine{
      .triple = "nvptx64-nvidia-nvcl",
      .arguments =
          {// The oldest GPU and PTX that will do. ptxas fits the code to each later one.
           "-march=sm_50", "--cuda-feature=+ptx63", "-nogpulib",
           // As NVIDIA's compiler, fuse a product and a sum even across statements.
           "-ffp-contract=fast-honor-pragmas", "-Dasm=__asm__",
           // That compiler is older than these assumptions, and kernels that work on it break them.
           "-fno-strict-aliasing", "-Xclang", "-no-enable-noundef-analysis"},
      .features = features_in(kUnannouncedFeatures),
      .has_feature = [](const std::string& feature) { return kAnnounced.contains(feature); },
      .own_macros = nvidia_macros,
      .vendor_prefix = std::string(kNvidiaFlagPrefix),
      .open_constant = ptx_open_constant,
      .libraries = {libdevice}};
  machine.features.insert(kAnnounced.begin(), kAnnounced.end());
  return machine;
}

// The ptxas on PATH may be a script that runs the real one, so the usual toolkit is tried last.
ToolName libdevice_tool_name(const PtxAssembler& assembler) {
  const Path toolkit = std::filesystem::canonical(assembler.program()).parent_path().parent_path();
  return {"libdevice",
          {toolkit / "nvvm/libdevice/libdevice.10.bc",
           toolkit / "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc",
           "/usr/local/cuda/nvvm/libdevice/libdevice.10.bc"},
          "the CUDA toolkit, or conda-forge's cuda-nvvm-tools beside ptxas"};
}

// All that a job's PTX depends on, but for the sources' text.
std::string settings_text(const Job& job) {
  return sdk::concat(sdk::join(job.flags, " "), '\n', sdk::join(job.undefined, " "), '\n',
                     job.argument_info ? "arguments" : "", '\n',
                     job.extensions ? "+" + sdk::join(*job.extensions, " ") : "", '\n',
                     sdk::format_defines(job.defines), '\n',
                     constants_text(job, ptx_open_constant));
}

}  // namespace

PtxGenerator::PtxGenerator(const Tools& tools, const PtxAssembler& assembler)
    : compiler_(tools), libdevice_(tools.require(libdevice_tool_name(assembler))) {}

std::string PtxGenerator::fingerprint() const {
  return compiler_.llvm().fingerprint() + file_stamp(libdevice_);
}

std::shared_ptr<GeneratedPtx> PtxGenerator::generate(const Job& job) const {
  using Key = std::pair<std::shared_ptr<const Sources>, std::string>;
  static RecentResults<Key, std::shared_ptr<GeneratedPtx>> recent;
  return recent.find_or_make({job.sources, settings_text(job)}, [&] {
    Module module = compiler_.compile(job, nvidia_machine(libdevice_), protocol::Output::Code);
    auto generated = std::make_shared<GeneratedPtx>();
    const std::string text = with_explicit_narrowing(sdk::text_of(module.bytes));
    generated->ptx = read_ptx(sdk::bytes_of(text), nvidia_register_limit(job));
    generated->kernels = std::move(module.kernels);
    generated->notes = std::move(module.notes);
    generated->read = std::move(module.read);
    return generated;
  });
}

std::optional<int> nvidia_register_limit(const Job& job) {
  constexpr std::string_view kFlag = "-cl-nv-maxrregcount=";
  std::optional<int> limit;
  for (const std::string& flag : job.flags) {
    if (!flag.starts_with(kFlag)) continue;
    const char* end = flag.data() + flag.size();
    int number = 0;
    if (std::from_chars(flag.data() + kFlag.size(), end, number).ptr != end || number <= 0) {
      fail("{} needs a number of registers", flag);
    }
    limit = number;
  }
  return limit;
}

}  // namespace clpack::packer
