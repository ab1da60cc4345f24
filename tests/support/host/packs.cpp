// The commands that call clpack.
#include <fstream>
#include <sstream>

#include "tests/support/host/host.hpp"

namespace host {
namespace {

clpack::Pack& pack_of(State& state, const Json& request) {
  return state.packs.at(request.at("pack"));
}

std::vector<clpack::Request> requests_of(const Json& request) {
  std::vector<clpack::Request> requests;
  for (const Json& one : request.at("requests")) requests.push_back({one.at(0), one.at(1)});
  return requests;
}

// `calls` collects what the progress callback is told.
clpack::LoadOptions load_options_of(const Json& request, Json& calls) {
  clpack::LoadOptions how;
  for (const auto origin : {clpack::Origin::native, clpack::Origin::cache, clpack::Origin::ptx,
                            clpack::Origin::spirv, clpack::Origin::translated}) {
    for (const Json& name : request.value("origins", Json::array())) {
      if (name == clpack::to_string(origin)) how.origins.push_back(origin);
    }
  }
  how.keep_build_log = request.value("keep_build_log", false);
  how.threads = request.value("threads", 1U);
  const size_t cancel_at = request.value("cancel_at", SIZE_MAX);
  how.progress = [&calls, cancel_at](size_t done, size_t total) {
    calls.push_back({done, total});
    return done < cancel_at;
  };
  return how;
}

Json protect(State& /*state*/, const Json& /*request*/) {
  clpack::protect_driver_caches();
  return {};
}

Json set_keys(State& state, const Json& request) {
  state.keys = std::make_unique<clpack::Keys>();
  for (const std::string path : request.at("signers")) state.keys->add_signer_file(path);
  for (const std::string path : request.at("product_keys")) state.keys->add_product_key_file(path);
  return {};
}

Json open_pack(State& state, const Json& request) {
  clpack::OpenOptions options;
  options.product = request.value("product", "");
  options.min_release = request.value("min_release", uint64_t{0});
  options.interface_number = request.value("interface_number", 0U);
  options.allow_driver_caches = request.value("allow_driver_caches", false);
  options.allow_tracing = request.value("allow_tracing", false);
  options.cache = request.value("cache", true);
  options.cache_folder = request.value("cache_folder", "");
  options.cache_limit = request.value("cache_limit", uint64_t{0});
  const std::string path = request.at("path");
  if (request.value("memory", false)) {
    std::ostringstream file;
    file << std::ifstream(path, std::ios::binary).rdbuf();
    const std::string& bytes = state.pack_bytes.emplace_back(file.str());
    state.packs.emplace(state.next_id,
                        clpack::Pack::open(bytes.data(), bytes.size(), *state.keys, options));
  } else {
    state.packs.emplace(state.next_id, clpack::Pack::open(path, *state.keys, options));
  }
  return state.next_id++;
}

Json close_pack(State& state, const Json& request) { return state.packs.erase(request.at("pack")); }

Json contents(State& state, const Json& request) {
  const clpack::Pack& pack = pack_of(state, request);
  Json variants = Json::array();
  for (const auto& one : pack.variants()) variants.push_back(Json::array({one.name, one.options}));
  return {{"product", pack.product()}, {"release", pack.release()}, {"variants", variants}};
}

Json load(State& state, const Json& request) {
  Json progress = Json::array();
  Json programs = Json::array();
  for (auto& program : pack_of(state, request)
                           .load_batch(state.context, state.devices_of(request),
                                       requests_of(request), load_options_of(request, progress))) {
    Json described = describe(program.report());
    described["id"] = state.keep(std::move(program));
    programs.push_back(described);
  }
  return {{"programs", programs}, {"progress", progress}};
}

Json build_caller(State& state, const Json& request) {
  Json unused;
  clpack::Program program = pack_of(state, request)
                                .build(state.context, state.devices_of(request), request.at("text"),
                                       request.at("options"), load_options_of(request, unused));
  Json described = describe(program.report());
  described["id"] = state.keep(std::move(program));
  return described;
}

Json load_kernel(State& state, const Json& request) {
  Json unused;
  const clpack::Kernel& kernel = state.kernels[state.next_id] =
      pack_of(state, request)
          .load_kernel(state.context, state.devices_of(request).at(0), request.at("name"),
                       request.at("kernel"), request.at("options"),
                       load_options_of(request, unused));
  Json described = describe(kernel.report());
  described["id"] = state.next_id++;
  return described;
}

Json prepare(State& state, const Json& request) {
  Json progress = Json::array();
  pack_of(state, request)
      .prepare(state.context, state.devices_of(request), requests_of(request),
               load_options_of(request, progress));
  return progress;
}

Json query(State& state, const Json& request) {
  Json unused;
  return describe(pack_of(state, request)
                      .query(state.devices_of(request).at(0), request.at("name"),
                             request.at("options"), load_options_of(request, unused)));
}

Json release(State& state, const Json& request) {
  return state.programs.erase(request.at("program")) + state.kernels.erase(request.at("program"));
}

}  // namespace

Json describe(const clpack::Report& report) {
  constexpr std::array kOutcomes = {"skipped", "failed", "chosen"};
  Json candidates = Json::array();
  for (const clpack_candidate& candidate : report.candidates()) {
    candidates.push_back({{"device", candidate.device},
                          {"target", candidate.target},
                          {"origin", clpack_origin_name(candidate.origin)},
                          {"outcome", kOutcomes.at(candidate.outcome)},
                          {"reason", candidate.reason}});
  }
  Json kernels = Json::object();
  for (const clpack::Kernel& kernel : report.kernels()) {
    Json& arguments = kernels[kernel.name] = Json::array();
    for (const auto& one : kernel.arguments) arguments.push_back(Json::array({one.name, one.type}));
  }
  return {{"origin", clpack::to_string(report.origin())},
          {"text", report.text()},
          {"build_log", report.build_log()},
          {"candidates", candidates},
          {"kernels", kernels}};
}

Commands pack_commands() {
  return {{"protect", protect},         {"keys", set_keys},     {"open", open_pack},
          {"close", close_pack},        {"contents", contents}, {"load", load},
          {"prepare", prepare},         {"query", query},       {"release", release},
          {"load_kernel", load_kernel}, {"build", build_caller}};
}

}  // namespace host
