#include "packer/cli/load_json.hpp"

#include <fmt/core.h>

#include "sdk/load/report.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::packer {
namespace {

using nlohmann::json;
using sdk::items;
using sdk::view;

json predict_load(const sdk::Index& index, const sdk::Request& request, const sdk::Device& device) {
  json load = new_load_json(view(request.program->name()), sdk::loading_options(*request.variant));
  bool chosen = false;
  for (const sdk::Candidate& candidate : sdk::rank_candidates(index, request, device)) {
    const bool fits = !candidate.mismatch;
    const std::string_view fit = chosen ? "it is the fallback" : "it is the best that fits";
    add_candidate_json(load, sdk::describe(index.target(*candidate.entry)), candidate.origin,
                       fits && !chosen ? CLPACK_OUTCOME_CHOSEN : CLPACK_OUTCOME_SKIPPED,
                       fits ? fit : *candidate.mismatch);
    chosen = chosen || fits;
  }
  if (!chosen) load["error"] = sdk::explain_no_candidate(index, request, device);
  return load;
}

}  // namespace

json new_load_json(std::string_view program, std::string_view options) {
  return {{"program", program},
          {"options", options},
          {"origin", clpack_origin_name(CLPACK_ORIGIN_NONE)},
          {"candidates", json::array()}};
}

void add_candidate_json(json& load, std::string_view target, clpack_origin origin,
                        clpack_outcome outcome, std::string_view reason) {
  load["candidates"].push_back({{"target", target},
                                {"origin", clpack_origin_name(origin)},
                                {"outcome", sdk::outcome_name(outcome)},
                                {"reason", reason}});
  if (outcome != CLPACK_OUTCOME_CHOSEN) return;
  load["origin"] = clpack_origin_name(origin);
  load["target"] = target;
}

json device_loads_json(const sdk::Device& device, json loads) {
  return {{"name", device.name},
          {"platform", device.platform},
          {"driver_version", device.driver_version},
          {"loads", std::move(loads)}};
}

json predict_loads(const sdk::Index& index, const sdk::Device& device) {
  json loads = json::array();
  for (const schema::Program* program : index.programs()) {
    sdk::Request request;
    request.program = program;
    for (const schema::Constant* constant : items(program->constants())) {
      request.constants.push_back(constant->default_bits());
    }
    for (const schema::Variant* variant : items(program->variants())) {
      request.variant = variant;
      loads.push_back(predict_load(index, request, device));
    }
  }
  return device_loads_json(device, std::move(loads));
}

void print_device_loads(const json& devices) {
  const auto text = [](const json& object, const char* key) { return object.value(key, ""); };
  for (const json& device : devices) {
    fmt::print("{} ({}, driver {})\n", text(device, "name"), text(device, "platform"),
               text(device, "driver_version"));
    for (const json& load : device["loads"]) {
      const std::string options = text(load, "options");
      fmt::print("  {}{}{}: {}\n", text(load, "program"), options.empty() ? "" : " ", options,
                 text(load, "origin"));
      for (const json& candidate : load["candidates"]) {
        const std::string reason = text(candidate, "reason");
        fmt::print("    {:<7} {}{}{}\n", text(candidate, "outcome"), text(candidate, "target"),
                   reason.empty() ? "" : ": ", reason);
      }
      if (load.contains("error")) fmt::print("    {}\n", text(load, "error"));
    }
  }
}

}  // namespace clpack::packer
