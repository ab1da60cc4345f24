#include "packer/targets/spirv/portable_modules.hpp"

#include <algorithm>

#include "packer/compiler/features.hpp"
#include "packer/model/flags.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::packer {
namespace {

constexpr size_t kMostCompilations = 64;

// The features that change what a source means even if it tests no macro. Without cl_khr_fp64, 1.0
// is a float. Without the generic address space, which is optional only in 3.0, a plain pointer is
// private.
Strings language_features(const Preprocessed& source) {
  if (language_of(source.flags) < 300) return {"cl_khr_fp64"};
  return {"cl_khr_fp64", "__opencl_c_generic_address_space"};
}

}  // namespace

Machine portable_machine(const PartlyKnownDevice& device, uint32_t address_bits,
                         std::string vendor_prefix) {
  Machine machine = spirv_machine(portable_features(), address_bits, std::move(vendor_prefix));
  machine.has_feature = [&device](const std::string& feature) { return device.has(feature); };
  return machine;
}

size_t PortableModules::outcome_on(const PartlyKnownDevice& device) {
  if (job_.sources->is_spirv) {
    return position_of(
        {finish_spirv_file(sdk::bytes_of(job_.sources->files.at(0).text), job_, address_bits_)});
  }
  try {
    return outcome_with_hidden({}, device);
  } catch (const CompileError& error) {
    if (error.may_be_vendor_specific()) {
      if (const auto other = plainer_outcome(device, first_error_line(error.what()))) return *other;
    }
    if (!error.fails_from_source_too()) throw;
    return position_of({std::nullopt, error.what(), error});
  }
}

// The outcome for a device that is the same but for its driver, or for an extension that SPIR-V
// cannot express. Each of those is tried alone, and then all together.
std::optional<size_t> PortableModules::plainer_outcome(const PartlyKnownDevice& device,
                                                       const std::string& why) {
  std::vector<Features> choices;
  Features all;
  for (const auto& [feature, has] : device.answers) {
    if (!has || is_portable_feature(feature)) continue;
    choices.push_back({feature});
    all.insert(feature);
  }
  if (all.size() > 1) choices.push_back(all);
  for (const Features& hidden : choices) {
    try {
      const size_t outcome = outcome_with_hidden(hidden, device);
      notes_.insert(fmt::format("devices with {} get the code for those without it ({})",
                                sdk::join(hidden, " and "), why));
      return outcome;
    } catch (const CompileError&) {  // NOLINT(bugprone-empty-catch): the next choice may compile.
    }
  }
  return std::nullopt;
}

size_t PortableModules::outcome_with_hidden(const Features& hidden,
                                            const PartlyKnownDevice& device) {
  Machine machine = portable_machine(device, address_bits_);
  machine.has_feature = [&](const std::string& feature) {
    return !hidden.contains(feature) && device.has(feature);
  };
  const Preprocessed source = preprocessor_.run(machine);
  if (source.fault == protocol::Fault::ErrorDirective && source.unknowable.empty()) {
    return position_of({std::nullopt, first_error_line(source.message)});
  }
  check_preprocessed(job_, source);
  machine.features.merge(pinned_features(job_));
  for (const auto& [feature, has] : device.answers) {
    if (has && !hidden.contains(feature)) machine.features.insert(feature);
  }
  return compile_for(device, std::move(machine), source);
}

size_t PortableModules::compile_for(const PartlyKnownDevice& device, Machine machine,
                                    const Preprocessed& source) {
  const Machine full = machine;
  Strings lacking;
  for (const std::string& feature : language_features(source)) {
    if (device.known(feature) != false) continue;
    machine.features.erase(feature);
    lacking.push_back(feature);
  }
  size_t outcome = 0;
  try {
    outcome = compile(machine, source);
  } catch (const Error&) {
    if (lacking.empty()) throw;
    compile(full, source);  // throws if the fault is the source's own
    return position_of({std::nullopt, "the code uses " + sdk::join(lacking, " or ")});
  }

  const Strings& needs = at(outcome).module.value().needs;
  // A device without a language feature that the module uses may get other code. Asking has() makes
  // classify_devices try both cases.
  for (const std::string& feature : language_features(source)) {
    if (std::ranges::count(needs, feature) > 0) device.has(feature);
  }
  for (const std::string& need : needs) {
    if (device.known(need) == false) return position_of({std::nullopt, "the code uses " + need});
  }
  return outcome;
}

size_t PortableModules::compile(const Machine& machine, const Preprocessed& source) {
  std::string key = sdk::to_hex(sdk::sha256(sdk::bytes_of(source.text + source.message))) +
                    sdk::join(source.flags, " ");
  for (const std::string& feature : language_features(source)) {
    key += machine.features.contains(feature) ? '+' : '-';
  }
  if (compiled_.contains(key)) return compiled_[key];
  if (failed_.contains(key)) throw CompileError(failed_.at(key));
  if (compiled_.size() == kMostCompilations) {
    fail(
        "the source tells too many kinds of device apart: over {} of them get different code. List "
        "the macros to define in the manifest's `extensions`",
        kMostCompilations);
  }
  try {
    Module module = compiler_.compile_preprocessed(job_, machine, source, protocol::Output::Spirv);
    const size_t outcome = position_of({finish_compiled_spirv(std::move(module))});
    return compiled_[key] = outcome;
  } catch (const CompileError& error) {
    failed_.emplace(key, error);
    throw;
  }
}

size_t PortableModules::position_of(Outcome outcome) {
  const auto same = std::ranges::find_if(outcomes_, [&](const Outcome& other) {
    if (!outcome.module || !other.module) return outcome.why_not == other.why_not;
    return outcome.module->bytes == other.module->bytes &&
           outcome.module->kernels.declarations == other.module->kernels.declarations &&
           outcome.module->flags == other.module->flags;
  });
  const auto position = static_cast<size_t>(same - outcomes_.begin());
  if (same == outcomes_.end()) outcomes_.push_back(std::move(outcome));
  return position;
}

}  // namespace clpack::packer
