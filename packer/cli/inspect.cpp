#include "packer/cli/commands.hpp"
#include "packer/cli/load_json.hpp"
#include "packer/cli/log_json.hpp"
#include "packer/cli/pack_json.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/options.hpp"

namespace clpack::packer {
namespace {

using nlohmann::json;

struct InspectOptions {
  std::string pack;
  ReadingOptions reading;
  std::string devices;
  std::string log;
  bool json = false;
};

// Prints a string, a number, a list of strings or an object of defines, unless it is empty.
void print_member(std::string_view indent, std::string_view label, const json& value) {
  std::string text;
  if (value.is_string()) text = value.get<std::string>();
  if (value.is_number()) text = value.dump();
  if (value.is_array()) text = sdk::join(value.get<std::vector<std::string>>(), " ");
  if (value.is_object()) text = sdk::format_defines(value.get<sdk::Defines>());
  if (!text.empty()) fmt::print("{}{:<14} {}\n", indent, label, text);
}

void print_entry(const json& entry) {
  fmt::print("    {} ({}, {}){}\n", entry.value("target", ""), entry.value("form", ""),
             readable_size(entry["size"]),
             entry["unaudited"] ? ", unaudited: allow_names lets it hold the source's names" : "");
  if (entry["untranslatable"]) print_member("      ", "only for", "drivers that take SPIR-V");
  if (entry.contains("device")) print_member("      ", "device", entry["device"]["name"]);
  for (const char* key : {"made_by", "architecture", "min_driver", "needs", "lacks", "defines",
                          "flags", "constants", "kernels"}) {
    print_member("      ", key, entry[key]);
  }
  if (entry["implied"] != 0) {
    print_member("      ", "implied", counted(entry["implied"], "hashed option"));
  }
}

void print_program(const json& program) {
  fmt::print("\nprogram {}\n", program.value("name", ""));
  for (const char* key : {"defaults", "ignore_defines"}) print_member("  ", key, program[key]);
  for (const json& constant : program["constants"]) {
    fmt::print("  constant {} {}{}\n", constant.value("type", ""), constant.value("name", ""),
               constant.contains("default") ? " = " + constant.value("default", "") : "");
  }
  for (const json& variant : program["variants"]) {
    const std::string options = variant["options"];
    if (!options.empty()) fmt::print("  variant {}\n", options);
    for (const json& entry : variant["entries"]) print_entry(entry);
  }
}

void print_inspection(const json& report) {
  for (const char* key : {"product", "release", "interface", "signer", "recipients", "payloads"}) {
    print_member("", key, report[key]);
  }
  print_member("", "size", readable_size(report["size"]));
  if (report["development"]) print_member("", "development", "throw-away keys: do not ship it");
  if (report.contains("log")) {
    print_explained_log(report["log"]);
  } else if (report.contains("devices")) {
    fmt::print("\n");
    print_device_loads(report["devices"]);
  } else if (report.contains("programs")) {
    for (const json& program : report["programs"]) print_program(program);
  } else {
    fmt::print("\nThe list of programs is encrypted: give --key to see it.\n");
  }
}

void run_inspect(const InspectOptions& options) {
  constexpr uint64_t kDeviceListLimit = 4 << 20;
  const bool has_key = !options.reading.product_keys.empty();
  if (!options.devices.empty() && !has_key) throw UsageError("--devices needs --key");
  if (!options.log.empty() && !has_key) throw UsageError("--log needs --key");
  if (!options.log.empty() && !options.devices.empty())
    throw UsageError("give only one of --log and --devices");
  const sdk::KeyRing keys = options.reading.key_ring();
  sdk::SignedPack pack(sdk::PackSource(Path(options.pack)), keys);
  json report = header_to_json(pack);
  if (has_key) {
    const sdk::PackReader reader(std::move(pack), keys);
    report["programs"] = programs_to_json(reader);
    if (!options.log.empty()) report["log"] = explain_log(reader, options.log);
    if (!options.devices.empty()) {
      const sdk::Secret list = sdk::read_file(options.devices, kDeviceListLimit);
      json& devices = report["devices"] = json::array();
      for (const sdk::Device& device : parse_device_list(sdk::text_of(list), options.devices)) {
        devices.push_back(predict_loads(reader.index(), device));
      }
    }
  }
  if (options.json) return fmt::print("{}", format_json(report));
  print_inspection(report);
}

}  // namespace

Subcommand inspect_command() {
  const auto options = std::make_shared<InspectOptions>();
  return {
      "inspect",
      "Show what a pack holds, or what other machines would load from it",
      "Without --key it shows the public header. With it, each program, variant and entry, and "
      "what made it. With --devices, what each listed device would load and why; that needs no "
      "driver.",
      {"clpack inspect app.clpack --trust acme.sign.pub --key acme.product.pem",
       "clpack inspect app.clpack --trust acme.sign.pub --key acme.product.pem --devices "
       "customer.json"},
      {{"PACK", "FILE", "The pack", &options->pack, kRequired},
       options->reading.trust_parameter(),
       options->reading.key_parameter(!kRequired),
       {"--devices", "FILE", "The output of 'clpack devices --json'", &options->devices},
       {"--log", "FILE", "A customer's CLPACK_LOG: explain it, and give the fixes", &options->log},
       {"--json", "", "Print JSON", &options->json}},
      [options] { run_inspect(*options); }};
}

}  // namespace clpack::packer
