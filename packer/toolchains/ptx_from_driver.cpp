#include "packer/toolchains/driver_client.hpp"
#include "packer/toolchains/ptx_routes.hpp"
#include "packer/toolchains/source_text.hpp"

namespace clpack::packer {
namespace {

class DriverPtxRoute final : public PtxRoute {
 public:
  explicit DriverPtxRoute(sdk::Device gpu) : gpu_(std::move(gpu)) {}

  std::string name() const override { return "NVIDIA's driver " + gpu_.driver_version; }
  std::string fingerprint() const override {
    return fmt::format("{} {}", name(), gpu_.architecture);
  }

  CompiledPtx compile(const Job& job) const override {
    try {
      DriverResult result = build(job, constants_text(job, ptx_open_constant));
      return {std::move(result.binary), std::move(result.kernels)};
    } catch (const DriverRefusal& refusal) {
      if (job.constants.empty()) throw;
      build(job, literal_constants_text(job));  // throws if the fault is not in the constants
      fail_misused_constant(job, refusal.what());
    }
  }

 private:
  DriverResult build(const Job& job, std::string_view constants) const {
    return build_on_driver(gpu_, source_request(job, constants, kNvidiaFlagPrefix));
  }

  sdk::Device gpu_;
};

}  // namespace

std::unique_ptr<PtxRoute> driver_ptx_route(const sdk::Device& gpu) {
  return std::make_unique<DriverPtxRoute>(gpu);
}

}  // namespace clpack::packer
