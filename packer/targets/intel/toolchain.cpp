// Intel's GPUs: stripped SPIR-V, then ocloc.
#include "packer/targets/intel/toolchain.hpp"

#include "packer/compiler/features.hpp"
#include "packer/model/flags.hpp"
#include "packer/targets/common/macro_probe.hpp"
#include "packer/targets/intel/zebin.hpp"
#include "packer/targets/spirv/module.hpp"
#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::packer {
namespace {

class IntelToolchain final : public Toolchain {
 public:
  IntelToolchain(const Target& target, std::string ip_version, Ocloc ocloc, const Tools& tools)
      : target_(target),
        ip_version_(std::move(ip_version)),
        compiler_(tools),
        ocloc_(std::move(ocloc)),
        probe_([this](const std::string& source, const std::string& options) {
          return failure_log(source, options);
        }) {}

  std::string description() const override {
    if (target_.device == ip_version_) return target_.name;
    return fmt::format("{} ({})", target_.name, ip_version_);
  }

  std::string fingerprint() const override {
    return compiler_.llvm().fingerprint() + ocloc_.fingerprint();
  }

  Compiled compile(const Job& job) const override {
    SpirvModule module = compile_spirv(compiler_, job, machine());
    const std::string replay = route_flags(module.flags, kIntelFlagPrefix).replay;
    Payload payload = gpu_payload(target_.name, schema::Form::IntelBinary,
                                  ocloc_.compile_spirv(module.bytes, ip_version_, replay),
                                  {ip_version_, ocloc_.version(), {}});
    payload.target.made_by = "ocloc " + ocloc_.version();
    payload.kernels = std::move(module.kernels);
    payload.replay = replay;
    // These are Apollo Lake, Gemini Lake, and Elkhart Lake with Jasper Lake.
    if (sdk::is_one_of(ip_version_, {"9.3.0", "9.4.0", "11.2.0"})) {
      module.notes.emplace_back(
          "a driver that gives this GPU 32-bit addresses cannot load it, and needs the target "
          "spirv32");
    }
    return {{std::move(payload)}, std::move(module.notes), std::move(module.read)};
  }

 private:
  // ocloc has the driver's front end, so its macros are those of a source build. The exceptions
  // below are macros on which ocloc 22.43 disagrees with its own driver and with later releases.
  MacroTable macros(const Strings& names, int language) const {
    MacroTable table = probe_.ask(names, language_flag(language));
    if (sdk::version_at_least(ip_version_, "12.60")) return table;
    for (auto& [name, definitions] : table) {
      if (name == "cl_khr_subgroups" && sdk::version_at_least(ip_version_, "12")) {
        definitions = {std::nullopt};  // cl_intel_subgroups has its functions
      } else if (name == "cl_khr_depth_images" || name == "cl_khr_image2d_from_buffer" ||
                 name.starts_with("cl_khr_mipmap_image")) {
        definitions = {"1"};
      }
    }
    return table;
  }

  Machine machine() const {
    Machine machine = spirv_machine(features(), 64, kIntelFlagPrefix);
    machine.own_macros = [this](const Strings& names, const Job& job) {
      return macros(names, language_of(job.flags));
    };
    return machine;
  }

  Features features() const {
    Strings names(portable_features().begin(), portable_features().end());
    names.insert(names.end(), {"cl_intel_required_subgroup_size", "cl_intel_subgroups_char",
                               "cl_intel_subgroups_long", "__IMAGE_SUPPORT__"});
    const MacroTable table = macros(names, 300);
    if (table.size() != names.size()) {
      fail("ocloc cannot compile OpenCL C: {}", failure_log("#error", ""));
    }
    Features features = {sdk::driver_feature("intel"), "cl_khr_subgroups"};
    for (const auto& [name, definitions] : table) {
      if (definitions.front()) features.insert(name);
    }
    return features;
  }

  std::string failure_log(const std::string& source, const std::string& options) const {
    try {
      ocloc_.compile_source(source, ip_version_, options);
      return {};
    } catch (const Error& error) {
      return error.what();
    }
  }

  Target target_;
  std::string ip_version_;
  Compiler compiler_;
  Ocloc ocloc_;
  mutable MacroProbe probe_;
};

}  // namespace

std::unique_ptr<Toolchain> intel_toolchain(const Target& target, const std::string& ip_version,
                                           const Ocloc& ocloc, const Tools& tools) {
  return std::make_unique<IntelToolchain>(target, ip_version, ocloc, tools);
}

}  // namespace clpack::packer
