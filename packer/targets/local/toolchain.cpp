// The targets `local` and `local:<part>`: the binaries that this machine's own drivers build. Such
// a binary keeps the names of its input, so the input is stripped SPIR-V, or its translation to
// OpenCL C.
#include <algorithm>
#include <cctype>

#include "packer/compiler/driver_macros.hpp"
#include "packer/compiler/features.hpp"
#include "packer/model/flags.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/messages.hpp"
#include "packer/targets/common/macro_probe.hpp"
#include "packer/targets/intel/kind.hpp"
#include "packer/targets/local/driver_client.hpp"
#include "packer/targets/local/kind.hpp"
#include "packer/targets/local/pocl.hpp"
#include "packer/targets/nvidia/kind.hpp"
#include "packer/targets/nvidia/payloads.hpp"
#include "packer/targets/spirv/module.hpp"
#include "sdk/base/text.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/select/candidates.hpp"
#include "sdk/select/identity.hpp"

namespace clpack::packer {
namespace {

std::string flag_prefix_of(const sdk::Vendor& vendor) {
  for (const TargetKind* kind : {&nvidia_kind(), &intel_kind()}) {
    if (kind->name == vendor.name) return std::string(kind->flag_prefix);
  }
  return {};
}

std::string driver_failure_log(const sdk::Device& device, const std::string& source,
                               const std::string& options) {
  try {
    build_on_driver(device, {{sdk::InputKind::kText, sdk::Secret(sdk::bytes_of(source)), options}});
    return {};
  } catch (const DriverRefusal& refusal) {
    return refusal.what();
  }
}

class LocalToolchain : public Toolchain {
 public:
  LocalToolchain(std::string target, sdk::Device device, const Tools& tools)
      : target_(std::move(target)),
        device_(std::move(device)),
        vendor_(sdk::vendor_of(device_)),
        tools_(tools),
        compiler_(tools),
        probe_(std::bind_front(driver_failure_log, device_)) {}

  std::string description() const override {
    return fmt::format("{} ({}: {})", target_, device_.platform, device_.name);
  }

  std::string fingerprint() const override {
    return format_device_list({device_}) + compiler_.llvm().fingerprint();
  }

  Compiled compile(const Job& job) const override {
    const SpirvModule module = compile_spirv(compiler_, job, machine(job));
    Compiled compiled{{}, module.notes, module.read};
    const auto takes_it = [&](uint32_t version) { return version >= module.version; };
    if (std::ranges::any_of(device_.spirv_versions, takes_it)) {
      try {
        compiled.payloads.push_back(build(job, module, spirv_request(module)));
        return compiled;
      } catch (const DriverRefusal& refusal) {
        compiled.notes.push_back(sdk::concat("it is built from OpenCL C text, since with SPIR-V ",
                                             shortened(refusal.what())));
      }
    }
    try {
      compiled.payloads.push_back(build(job, module, text_request(module)));
      return compiled;
    } catch (const std::runtime_error& error) {
      compiled.notes.push_back(shortened(error.what()));
      throw Error(sdk::join(compiled.notes, "\nThat failed too: "));
    }
  }

 private:
  // A 3.0 driver may take -cl-std=CL2.0, and so features that its device does not list.
  bool may_have_unlisted_features(const Strings& flags) const {
    return language_of(flags) == 200 && device_.features.contains(version_feature(300));
  }

  Machine machine(const Job& job) const {
    Machine machine =
        spirv_machine(device_.features, device_.address_bits, flag_prefix_of(vendor_));
    if (may_have_unlisted_features(job.flags)) {
      machine.features.insert(sdk::kOpenClC2Features.begin(), sdk::kOpenClC2Features.end());
    }
    machine.features.insert(sdk::driver_feature(vendor_.name));
    machine.own_macros = std::bind_front(&LocalToolchain::macros, this);
    return machine;
  }

  MacroTable macros(const Strings& names, const Job& job) const {
    const int language = language_of(job.flags);
    const std::string options = language < 200 ? language_flag(language) : replay(job.flags);
    // Without options the driver tells its default language. Clover takes no -cl-std=CL1.2 at all.
    const MacroTable table =
        names == Strings{kLanguageMacro} ? MacroTable() : probe_.ask(names, options);
    return table.empty() ? probe_.ask(names, "") : table;
  }

  std::string replay(const Strings& flags) const {
    return replay_options(route_flags(flags, flag_prefix_of(vendor_)),
                          device_.features.contains(version_feature(300)));
  }

  DriverRequest spirv_request(const SpirvModule& module) const {
    try {
      return {sdk::spirv_input(sdk::Secret(module.bytes), replay(module.flags), device_)};
    } catch (const sdk::Refusal& refusal) {
      throw DriverRefusal(refusal.what());
    }
  }

  DriverRequest text_request(const SpirvModule& module) const {
    std::vector<std::string_view> needs(module.needs.begin(), module.needs.end());
    if (may_have_unlisted_features(module.flags)) needs.emplace_back("CL_VERSION_2_0");
    return {sdk::text_input(module.bytes, replay(module.flags), needs, device_)};
  }

  Payload build(const Job& job, const SpirvModule& module, DriverRequest request) const {
    const bool is_pocl = &vendor_ == &sdk::kPocl;
    if (is_pocl) specialize_for_pocl(request, module, job);
    Payload payload;
    if (&vendor_ == &sdk::kNvidia) {
      payload = payload_from_nvidia_driver(target_, device_, build_on_driver(device_, request), job,
                                           tools_);
    }
    payload.kernels = module.kernels;
    payload.replay = replay(module.flags);
    if (!payload.bytes.empty()) return payload;

    payload.target.name = target_;
    payload.target.made_by = fmt::format("{} {}", device_.platform, device_.driver_version);
    payload.target.identity = std::make_unique<schema::IdentityT>(sdk::identity_of(device_));

    // Some drivers reload only a binary that was saved before linking.
    std::string problem;
    for (const schema::Form form : {schema::Form::DriverBinary, schema::Form::DriverObject}) {
      request.object = form == schema::Form::DriverObject;
      payload.target.form = form;
      payload.bytes = build_on_driver(device_, request);
      if (is_pocl) blank_temporary_path(payload.bytes);
      const std::optional<std::string> found = reload_problem(payload);
      if (!found) return payload;
      problem = *found;
    }
    throw DriverRefusal("the driver's own binary does not load in a new process: " + problem);
  }

  std::optional<std::string> reload_problem(const Payload& payload) const {
    try {
      const auto names =
          load_on_driver(device_, payload.target.form, payload.bytes, payload.replay);
      for (const auto& kernel : payload.kernels.kernels) {
        if (std::ranges::count(names, kernel->name) == 0)
          return "it lacks the kernel " + kernel->name;
      }
      return std::nullopt;
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::string target_;
  sdk::Device device_;
  const sdk::Vendor& vendor_;
  Tools tools_;
  Compiler compiler_;
  mutable MacroProbe probe_;
};

bool has_part_in_any_case(std::string_view name, std::string_view part) {
  const auto fold = [](unsigned char letter) { return std::tolower(letter); };
  return part.empty() || !std::ranges::search(name, part, {}, fold, fold).empty();
}

Toolchains local_toolchains(const Target& named, const Tools& tools) {
  const std::string& target = named.name;
  const std::string& part = named.device;
  Toolchains toolchains;
  std::vector<sdk::Device> seen;
  std::vector<std::string> names;
  for (const sdk::Device& device : local_devices()) {
    if (std::ranges::count(seen, device) > 0) continue;
    seen.push_back(device);
    names.push_back(sdk::describe(device));
    if (!has_part_in_any_case(device.name, part) && !has_part_in_any_case(device.platform, part)) {
      continue;
    }
    toolchains.push_back(std::make_unique<LocalToolchain>(target, device, tools));
  }
  if (names.empty())
    fail("the target '{}' needs an OpenCL device, and this machine has none", target);
  if (toolchains.empty()) {
    fail("the target '{}' matches no device or platform here; this machine has {}", target,
         sdk::join(names, "; "));
  }
  return toolchains;
}

}  // namespace

const TargetKind& local_kind() {
  static const TargetKind kKind{.name = "local",
                                .device = TargetKind::Device::Optional,
                                .example = "local:Intel",
                                .toolchains = local_toolchains};
  return kKind;
}

}  // namespace clpack::packer
