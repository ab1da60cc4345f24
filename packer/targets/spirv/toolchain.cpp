// The targets `spirv` and `spirv32`.
#include <algorithm>

#include "packer/compiler/features.hpp"
#include "packer/model/flags.hpp"
#include "packer/targets/spirv/kind.hpp"
#include "packer/targets/spirv/portable_modules.hpp"
#include "packer/targets/spirv/translation_check.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

uint32_t address_bits_for(const Target& target) { return target.kind == "spirv32" ? 32 : 64; }

Payload spirv_payload(const SpirvModule& module, Features needs, const Features& lacks) {
  needs.insert(module.needs.begin(), module.needs.end());
  Payload payload;
  payload.bytes = module.bytes;
  payload.kernels = module.kernels;
  payload.target.name = module.address_bits == 32 ? "spirv32" : "spirv";
  payload.target.address_bits = module.address_bits;
  payload.target.form = schema::Form::Spirv;
  payload.target.spirv_version = module.version;
  payload.target.needs.assign(needs.begin(), needs.end());
  payload.target.lacks.assign(lacks.begin(), lacks.end());
  return payload;
}

// OpenCL C 2.0 gives two entries for one module, since the options differ: see replay_options.
void add_payloads(const Job& job, const SpirvModule& module, DeviceClass devices,
                  const std::optional<std::string>& translation_problem, Compiled& compiled) {
  if (translation_problem) {
    compiled.notes.push_back(
        fmt::format("drivers that take no SPIR-V are left out ({})", *translation_problem));
  }
  for (const std::string& need : unmet_needs(module.needs, devices.needs)) {
    compiled.notes.push_back(
        fmt::format("devices without {0} are left out (the code uses it)", need));
  }
  const Flags flags = route_flags(module.flags);
  devices.needs.merge(pinned_features(job));
  if (flags.language >= 200) devices.needs.insert(version_feature(flags.language));

  const std::string opencl3 = version_feature(300);
  std::vector<DeviceClass> parts(flags.language == 200 ? 2 : 1, devices);
  if (parts.size() == 2) {
    parts[0].lacks.insert(opencl3);
    parts[1].needs.insert(opencl3);
  }
  for (const DeviceClass& part : parts) {
    if (std::ranges::any_of(part.lacks,
                            [&](const auto& name) { return part.needs.contains(name); }))
      continue;
    Payload& payload =
        compiled.payloads.emplace_back(spirv_payload(module, part.needs, part.lacks));
    payload.target.untranslatable = translation_problem.has_value();
    payload.replay = replay_options(flags, part.needs.contains(opencl3));
    payload.target.made_by = job.sources->is_spirv ? "a .spv file" : LlvmProcess::made_by();
  }
}

class PortableToolchain : public Toolchain {
 public:
  PortableToolchain(Target target, const Tools& tools)
      : target_(std::move(target)), compiler_(tools) {}

  std::string description() const override { return target_.name; }
  std::string fingerprint() const override { return compiler_.llvm().fingerprint(); }
  bool leaves_constants_open() const override { return true; }

  Compiled compile(const Job& job) const override {
    PortableModules modules(compiler_, job, address_bits_for(target_));
    const std::vector<DeviceClass> classes = classify_devices(
        [&](const PartlyKnownDevice& device) { return modules.outcome_on(device); });
    Compiled compiled{{}, modules.notes(), modules.names_read()};
    std::map<size_t, Strings> failing;                      // the devices of each error
    std::map<size_t, std::optional<std::string>> problems;  // in translating each outcome
    for (const DeviceClass& devices : classes) {
      const Outcome& outcome = modules.at(devices.outcome);
      if (outcome.module) {
        const auto [problem, is_new] = problems.try_emplace(devices.outcome);
        if (is_new) problem->second = translation_problem(compiler_.llvm(), *outcome.module);
        add_payloads(job, *outcome.module, devices, problem->second, compiled);
      } else if (outcome.error) {
        failing[devices.outcome].push_back(describe_devices(devices));
      } else {
        compiled.notes.push_back(
            fmt::format("{} are left out ({})", describe_devices(devices), outcome.why_not));
      }
    }
    for (const auto& [outcome, devices] : failing) {
      const CompileError& error = modules.at(outcome).error.value();
      if (compiled.payloads.empty()) throw CompileError(error);
      compiled.errors.push_back(fmt::format("the source does not compile for {}:\n{}",
                                            sdk::join(devices, ", nor for "), error.what()));
    }
    if (compiled.payloads.empty()) throw LeftOut(sdk::join(compiled.notes, "; "));
    return compiled;
  }

 private:
  Target target_;
  Compiler compiler_;
};

Payload import_spirv(const Target& target, const Bytes& file, const Job& job, const Tools& tools) {
  const SpirvModule module = finish_spirv_file(file, job, address_bits_for(target));
  Payload payload = spirv_payload(module, {}, {});
  payload.target.untranslatable = translation_problem(LlvmProcess(tools), module).has_value();
  return payload;
}

}  // namespace

const TargetKind& spirv_kind() {
  static const TargetKind kKind{.name = "spirv",
                                .device = TargetKind::Device::Never,
                                .example = "spirv",
                                .is_portable = true,
                                .toolchains = one_toolchain<PortableToolchain>,
                                .import = import_spirv};
  return kKind;
}

const TargetKind& spirv32_kind() {
  static const TargetKind kKind = [] {
    TargetKind kind = spirv_kind();
    kind.name = kind.example = "spirv32";
    return kind;
  }();
  return kKind;
}

std::string preprocess(const Job& job, const Tools& tools) {
  if (job.sources->is_spirv) return {};
  const LlvmProcess llvm(tools);
  Preprocessor preprocessor(llvm, job);
  std::map<std::string, size_t> texts;
  const auto classes = classify_devices([&](const PartlyKnownDevice& device) {
    // A vendor's flags change no text, and only that vendor's target takes them.
    const Preprocessed source = preprocessor.run(portable_machine(device, 64, "-cl-"));
    return texts.try_emplace(source.text + source.message + source.other_texts, texts.size())
        .first->second;
  });
  std::string all;
  for (const DeviceClass& devices : classes)
    all += sdk::concat(describe_devices(devices), devices.outcome);
  for (const auto& [text, outcome] : texts) all += sdk::concat(outcome, text);
  return all;
}

}  // namespace clpack::packer
