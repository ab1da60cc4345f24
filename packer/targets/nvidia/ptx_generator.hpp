// From a job's OpenCL C to one PTX text that suits every architecture.
#pragma once

#include "packer/compiler/compiler.hpp"
#include "packer/targets/nvidia/ptx_assembler.hpp"
#include "packer/targets/nvidia/recent_results.hpp"

namespace clpack::packer {

constexpr std::string_view kNvidiaFlagPrefix = "-cl-nv-";

struct GeneratedPtx {
  Ptx ptx;
  schema::KernelSetT kernels;
  Strings notes;
  NamesRead read;

  // By architecture and GPU. Checking a ptx: target makes the same cubin as an nvidia: target.
  RecentResults<std::pair<std::string, std::string>, Assembled> cubins;
};

class PtxGenerator {
 public:
  PtxGenerator(const Tools& tools, const PtxAssembler& assembler);

  std::string fingerprint() const;

  // The targets that ask for one job at about the same time share one run of the compiler.
  std::shared_ptr<GeneratedPtx> generate(const Job& job) const;

 private:
  Compiler compiler_;
  Path libdevice_;
};

// -cl-nv-maxrregcount. The driver applies it when it assembles, so it must go into the PTX.
std::optional<int> nvidia_register_limit(const Job& job);

}  // namespace clpack::packer
