// `clpack check` loads through the public API, so that it sees just what a product would.
#include <clpack/clpack.hpp>
#include <map>

#include "packer/cli/commands.hpp"
#include "packer/cli/load_json.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/messages.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/select/options.hpp"

namespace clpack::packer {
namespace {

struct CheckOptions {
  std::string pack;
  ReadingOptions reading;
  bool json = false;
};

Pack open_as_product(const CheckOptions& options) {
  Keys keys;
  for (const std::string& file : options.reading.signers) keys.add_signer_file(file);
  for (const std::string& file : options.reading.product_keys) keys.add_product_key_file(file);
  for (const std::string& file : options.reading.issuers) keys.add_issuer_file(file);
  for (const std::string& file : options.reading.licenses) {
    keys.add_license_file(file, options.reading.machine);
  }
  OpenOptions how;
  how.cache = false;
  return Pack::open(options.pack, keys, how);
}

nlohmann::json try_load(const Pack& pack, cl_context context, cl_device_id device,
                        const Request& request) {
  nlohmann::json load = new_load_json(request.name, request.options);
  Report report;
  try {
    report = pack.load(context, device, request.name, request.options).report();
  } catch (const clpack::Error& error) {
    if (error.status() == CLPACK_ERROR_DAMAGED) throw;
    report = error.report();
    load["error"] = error.what();
  }
  for (const clpack_candidate& one : report.candidates()) {
    add_candidate_json(load, one.target, one.origin, one.outcome, one.reason);
  }
  return load;
}

// Sets `loaded[i]` where request i loads.
nlohmann::json check_device(const Pack& pack, cl_device_id device,
                            const std::vector<Request>& requests, std::vector<bool>& loaded) {
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_context, decltype(&clReleaseContext)> context(
      sdk::opencl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status),
      sdk::opencl().clReleaseContext);
  auto loads = nlohmann::json::array();
  for (size_t i = 0; i < requests.size(); ++i) {
    if (context) {
      loads.push_back(try_load(pack, context.get(), device, requests[i]));
    } else {
      loads.push_back(new_load_json(requests[i].name, requests[i].options));
      loads.back()["error"] = "clCreateContext failed: " + sdk::opencl_error_name(status);
    }
    if (!loads.back().contains("error")) loaded[i] = true;
  }
  return device_loads_json(sdk::identify(device), std::move(loads));
}

// Whether each of the manifest's variants loaded, by program and options. The pack repeats a
// variant for each set of options that [target] tables add. One is enough, since this machine need
// not have every target.
std::map<std::pair<std::string, std::string>, bool> loaded_for_any_target(
    const sdk::PackReader& pack, const std::vector<Request>& requests,
    const std::vector<bool>& loaded) {
  std::map<std::pair<std::string, std::string>, bool> variants;
  for (size_t i = 0; i < requests.size(); ++i) {
    sdk::NamedOptions own = sdk::name_options(sdk::parse_options(requests[i].options));
    if (const schema::Program* program = pack.index().find_program(requests[i].name)) {
      for (const auto* name : sdk::items(program->target_options())) own.erase(name->str());
    }
    variants[{requests[i].name, sdk::format_options(own)}] |= loaded[i];
  }
  return variants;
}

void run_check(const CheckOptions& options) {
  const sdk::PackReader reader = options.reading.open(options.pack);
  const Pack pack = open_as_product(options);
  const std::vector<Request> requests = pack.variants();
  std::vector<bool> loaded(requests.size());
  auto devices = nlohmann::json::array();
  for (cl_device_id device : sdk::all_devices()) {
    devices.push_back(check_device(pack, device, requests, loaded));
  }
  const auto variants = loaded_for_any_target(reader, requests, loaded);
  const auto failed = std::ranges::count_if(variants, [](const auto& one) { return !one.second; });
  if (options.json) {
    fmt::print("{}", format_json({{"ok", failed == 0}, {"devices", devices}}));
  } else {
    print_device_loads(devices);
  }
  if (devices.empty()) fail("this machine has no OpenCL device");
  if (failed != 0) {
    fail("no device here loads {} of {}", failed, counted(variants.size(), "variant"));
  }
}

}  // namespace

Subcommand check_command() {
  const auto options = std::make_shared<CheckOptions>();
  return {"check",
          "Load everything in a pack on this machine's devices",
          "Loads every variant on every device as a product would, with the local cache off, and "
          "says which path each took and why. It fails if a variant loads on no device.",
          {"clpack check app.clpack --trust acme.sign.pub --key acme.product.pem"},
          joined({{"PACK", "FILE", "The pack", &options->pack, kRequired},
                  options->reading.trust_parameter(),
                  options->reading.key_parameter(kRequired),
                  {"--json", "", "Print JSON", &options->json}},
                 options->reading.license_parameters()),
          [options] { run_check(*options); }};
}

}  // namespace clpack::packer
