#include "packer/model/flags.hpp"
#include "packer/targets/nvidia/kind.hpp"
#include "packer/targets/nvidia/payloads.hpp"
#include "packer/targets/nvidia/ptx_generator.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// What `nvidia` alone stands for: a cubin for each generation that CUDA 13 supports outside Tegra,
// and PTX for later ones.
constexpr std::array<std::string_view, 6> kCurrentNvidiaTargets = {
    "nvidia:sm_75", "nvidia:sm_80", "nvidia:sm_90", "nvidia:sm_100", "nvidia:sm_120", "ptx:sm_75"};

class NvidiaToolchain final : public Toolchain {
 public:
  NvidiaToolchain(const Target& target, const Tools& tools)
      : target_(target.name),
        architecture_(nvidia_architecture(target)),
        is_ptx_(target.kind == ptx_kind().name),
        assembler_(tools),
        generator_(tools, assembler_) {}

  std::string description() const override { return target_; }

  std::string fingerprint() const override {
    return generator_.fingerprint() + file_stamp(assembler_.program());
  }

  bool leaves_constants_open() const override { return is_ptx_; }

  Compiled compile(const Job& job) const override {
    if (job.sources->is_spirv) {
      throw LeftOut("code for NVIDIA's GPUs is made from OpenCL C, and the program is SPIR-V");
    }
    const std::shared_ptr<GeneratedPtx> generated = generator_.generate(job);
    const std::string gpu = is_ptx_ ? PtxAssembler::gpu_to_check(architecture_) : architecture_;
    const Assembled assembled = generated->cubins.find_or_make({architecture_, gpu}, [&] {
      return assembler_.assemble(generated->ptx, architecture_, gpu);
    });

    Compiled compiled{{}, generated->notes, generated->read};
    Payload& payload = compiled.payloads.emplace_back();
    if (is_ptx_) {
      Ptx ptx = generated->ptx;
      ptx.architecture = architecture_;
      ptx.version = assembled.version;
      payload = ptx_payload(target_, ptx, job);
    } else {
      payload = cubin_payload(target_, assembled.cubin);
    }
    payload.target.made_by = LlvmProcess::made_by() + (is_ptx_ ? "" : ", then ptxas");
    payload.kernels = generated->kernels;
    payload.replay = route_flags(job.flags, kNvidiaFlagPrefix).replay;
    return compiled;
  }

 private:
  std::string target_;
  std::string architecture_;
  bool is_ptx_;
  PtxAssembler assembler_;
  PtxGenerator generator_;
};

Toolchains nvidia_toolchains(const Target& target, const Tools& tools) {
  if (!target.device.empty()) return one_toolchain<NvidiaToolchain>(target, tools);
  Toolchains toolchains;
  for (const std::string_view name : kCurrentNvidiaTargets) {
    toolchains.push_back(std::make_unique<NvidiaToolchain>(Target(name), tools));
  }
  return toolchains;
}

}  // namespace

const TargetKind& nvidia_kind() {
  static const TargetKind kKind{.name = "nvidia",
                                .device = TargetKind::Device::Optional,
                                .example = "nvidia:sm_90",
                                .flag_prefix = kNvidiaFlagPrefix,
                                .is_default = true,
                                .toolchains = nvidia_toolchains,
                                .import = import_cubin};
  return kKind;
}

const TargetKind& ptx_kind() {
  static const TargetKind kKind{.name = "ptx",
                                .example = "ptx:sm_75",
                                .flag_prefix = kNvidiaFlagPrefix,
                                .is_portable = true,
                                .imports_text = true,
                                .toolchains = one_toolchain<NvidiaToolchain>,
                                .import = import_ptx};
  return kKind;
}

}  // namespace clpack::packer
