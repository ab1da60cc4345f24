#include "sdk/select/candidates.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/select/identity.hpp"
#include "sdk/select/mismatch_text.hpp"

namespace clpack::sdk {
namespace {

Mismatch spirv_mismatch(const schema::Target& target, const Device& device) {
  if (device.spirv_versions.empty()) return "the driver takes no SPIR-V";
  const uint32_t newest = std::ranges::max(device.spirv_versions);
  if (newest < target.spirv_version()) {
    return concat("it is SPIR-V ", spirv_version_name(target.spirv_version()),
                  ", and the driver takes up to ", spirv_version_name(newest));
  }
  return {};
}

// `alternatives` is one of a target's needs or lacks.
bool device_has_any(const Device& device, const flatbuffers::String* alternatives) {
  return std::ranges::any_of(split(view(alternatives), "|"), [&](std::string_view feature) {
    return device.features.contains(feature) || feature == driver_feature(vendor_of(device).name);
  });
}

Mismatch requirements_mismatch(const schema::Target& target, const Device& device) {
  for (const flatbuffers::String* need : items(target.needs())) {
    if (!device_has_any(device, need)) return concat("it needs ", view(need));
  }
  for (const flatbuffers::String* lack : items(target.lacks())) {
    if (device_has_any(device, lack)) return concat("it is for devices without ", view(lack));
  }
  if (!version_at_least(device.driver_version, view(target.min_driver()))) {
    return concat("it needs driver ", view(target.min_driver()), " or later, not ",
                  device.driver_version);
  }
  return {};
}

Fit fit_target(const schema::Target& target, const Device& device) {
  Fit fit;
  if (is_from_driver(target.form())) {
    fit.mismatch = identity_mismatch(*target.identity(), device);
  } else if (device.address_bits != target.address_bits()) {
    fit.mismatch = concat("it needs ", target.address_bits(), "-bit addresses");
  } else if (target.form() != schema::Form::Spirv) {
    fit = vendor_of(device).fit(target, device);
  }
  if (!fit.mismatch) fit.mismatch = requirements_mismatch(target, device);
  return fit;
}

// NVIDIA's and PoCL's compilers accept many features of OpenCL C 2.0 that their devices do not
// list. A translation is worth trying there: a driver refuses bad text cleanly, unlike a bad
// binary.
bool may_compile_without_listed_features(const schema::Target& target, Device device) {
  if (target.form() != schema::Form::Spirv || target.untranslatable()) return false;
  device.features.insert(kOpenClC2Features.begin(), kOpenClC2Features.end());
  return !fit_target(target, device).mismatch;
}

// For the error message: the options that the manifest's [target] table for this device requires,
// and that the request lacks.
NamedOptions omitted_target_options(const Index& index, const Request& request,
                                    const Device& device) {
  if (items(request.program->target_options()).size() == 0) return {};
  const NamedOptions given = name_options(parse_options(view(request.variant->options())));
  for (const schema::Variant* variant : items(request.program->variants())) {
    for (const schema::Entry* entry : items(variant->entries())) {
      if (fit_target(index.target(*entry), device).mismatch) continue;
      NamedOptions omitted = omitted_options(*variant, given);
      if (!omitted.empty()) return omitted;
    }
  }
  return {};
}

std::string describe_need(std::string_view need) {
  if (need == "cl_khr_fp16") return "half precision (cl_khr_fp16)";
  if (need == "cl_khr_fp64") return "double precision (cl_khr_fp64)";
  return join(split(need, "|"), " or ");
}

// The fewest features with which the device would have one of the SPIR-V modules, in words. It is
// empty if there is no module for such addresses, or if one needs nothing more.
std::string features_lacking(const Index& index, const Request& request, const Device& device) {
  std::map<size_t, std::set<std::string>> by_count;
  for (const schema::Entry* entry : matching_entries(request)) {
    const schema::Target& target = index.target(*entry);
    const auto has = [&](const auto* feature) { return device_has_any(device, feature); };
    if (target.form() != schema::Form::Spirv || target.address_bits() != device.address_bits ||
        std::any_of(items(target.lacks()).begin(), items(target.lacks()).end(), has)) {
      continue;
    }
    std::vector<std::string> lacking;
    for (const flatbuffers::String* need : items(target.needs())) {
      if (!has(need)) lacking.push_back(describe_need(view(need)));
    }
    by_count[lacking.size()].insert(join(lacking, " and "));
  }
  return by_count.empty() ? "" : join(by_count.begin()->second, ", or ");
}

// The sentence that names the targets which would serve the device.
std::string advise_on_targets(const Device& device, bool has_spirv) {
  if (device.address_bits == 32 && !has_spirv) return "Add the target 'spirv32'.";
  const std::string native = vendor_of(device).native_target(device);
  return concat("Add the target '", native, "'",
                native == "local" ? " on a machine with this device and driver" : "",
                has_spirv ? "." : ", or 'spirv'.");
}

}  // namespace

std::string spirv_version_name(uint32_t version) {
  return concat(version >> 16, '.', (version >> 8) & 0xff);
}

clpack_origin origin_of(schema::Form form) {
  if (form == schema::Form::Spirv) return CLPACK_ORIGIN_SPIRV;
  return form == schema::Form::Ptx ? CLPACK_ORIGIN_PTX : CLPACK_ORIGIN_NATIVE;
}

std::vector<Candidate> rank_candidates(const Index& index, const Request& request,
                                       const Device& device) {
  // Lower is better: has a mismatch, origin, is a driver's own binary, Fit::distance.
  using Rank = std::tuple<bool, clpack_origin, bool, int>;
  std::vector<std::pair<Rank, Candidate>> ranked;
  for (const schema::Entry* entry : matching_entries(request)) {
    const schema::Target& target = index.target(*entry);
    Fit fit = fit_target(target, device);
    if (!fit.mismatch) fit.mismatch = options_mismatch(index, request, *entry);
    const auto add = [&](clpack_origin origin, Mismatch mismatch) {
      // Machine code goes first: a driver's own binary may be IR that it still has to compile.
      const Rank rank(mismatch.has_value(), origin, is_from_driver(target.form()), fit.distance);
      ranked.emplace_back(rank, Candidate{entry, origin, std::move(mismatch)});
    };
    if (target.form() == schema::Form::Spirv && !fit.mismatch) {
      add(CLPACK_ORIGIN_SPIRV, spirv_mismatch(target, device));
      add(CLPACK_ORIGIN_TRANSLATED, target.untranslatable()
                                        ? Mismatch("OpenCL C cannot say all that it does")
                                        : std::nullopt);
    } else {
      add(origin_of(target.form()), std::move(fit.mismatch));
    }
  }
  const auto is_translated = [](const auto& one) {
    return one.second.origin == CLPACK_ORIGIN_TRANSLATED;
  };
  for (const schema::Entry* entry : matching_entries(request)) {
    if (std::ranges::any_of(ranked, is_translated)) break;
    if (may_compile_without_listed_features(index.target(*entry), device) &&
        !options_mismatch(index, request, *entry)) {
      ranked.emplace_back(Rank(false, CLPACK_ORIGIN_TRANSLATED, false, 0),
                          Candidate{entry, CLPACK_ORIGIN_TRANSLATED, std::nullopt});
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<Rank, Candidate>::first);

  std::vector<Candidate> candidates;
  candidates.reserve(ranked.size());
  for (auto& one : ranked) candidates.push_back(std::move(one.second));
  return candidates;
}

std::string describe(const schema::Target& target) {
  const schema::Identity* identity = target.identity();
  if (identity == nullptr) return target.name()->str();
  return concat(view(target.name()), " for ", view(identity->device()), " (",
                view(identity->platform()), ", driver ", view(identity->driver_version()), ")");
}

std::string explain_no_candidate(const Index& index, const Request& request, const Device& device) {
  std::set<std::string> packed;
  bool has_spirv = false;
  for (const schema::Entry* entry : matching_entries(request)) {
    const schema::Target& target = index.target(*entry);
    packed.insert(describe(target));
    has_spirv = has_spirv || (target.form() == schema::Form::Spirv &&
                              target.address_bits() == device.address_bits);
  }
  const std::string_view options = view(request.variant->options());
  const std::string problem =
      concat("nothing in the pack loads program '", view(request.program->name()), "'",
             options.empty() ? "" : concat(" (", options, ")"), " on ", describe(device));
  if (const auto omitted = omitted_target_options(index, request, device); !omitted.empty()) {
    return concat(problem, ". ", advise_on_omitted(omitted), ".");
  }
  if (const std::string lacking = features_lacking(index, request, device); !lacking.empty()) {
    // NVIDIA's compiler takes more than its devices list, such as the type half.
    const bool may_compile = vendor_of(device).name == "nvidia";
    return concat(problem, ". The program needs ", lacking, ", which the device lacks.",
                  may_compile ? " The target 'nvidia' may serve it all the same." : "");
  }
  return concat(problem, ". The pack has: ", packed.empty() ? "no target" : join(packed, "; "),
                ". ", advise_on_targets(device, has_spirv));
}

}  // namespace clpack::sdk
