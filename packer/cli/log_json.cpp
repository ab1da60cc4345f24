#include "packer/cli/log_json.hpp"

#include "packer/manifest/toml_text.hpp"
#include "packer/record/support_log.hpp"
#include "packer/support/files.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::packer {
namespace {

using nlohmann::json;

// The manifest's lines for a variant that takes these options.
std::string variant_table(const schema::Program& program, const std::string& options) {
  sdk::NamedOptions own = sdk::name_options(sdk::parse_options(options));
  for (const auto* constant : sdk::items(program.constants())) own.erase(constant->name()->str());
  for (const auto* ignored : sdk::items(program.ignored())) own.erase(ignored->str());
  return fmt::format("[[programs.{}.variant]]\noptions = {}", toml_key(sdk::view(program.name())),
                     toml_string(sdk::format_options(own)));
}

// Sets "now" to what the pack gives for the load, and "fix" where the manifest is the cause.
void try_again(const sdk::Index& index, const LoggedLoad& load, json& entry) try {
  const sdk::Request request = sdk::resolve_request(index, load.program, load.options);
  Strings chosen;
  for (const sdk::Device& device : load.devices) {
    const auto candidates = sdk::rank_candidates(index, request, device);
    if (candidates.empty() || candidates[0].mismatch) {
      entry["now"] = "nothing fits the device";
      entry["fix"] = sdk::explain_no_candidate(index, request, device);
      return;
    }
    chosen.push_back(fmt::format("{} from {}", clpack_origin_name(candidates[0].origin),
                                 sdk::describe(index.target(*candidates[0].entry))));
  }
  entry["now"] = "it would try " + sdk::join(chosen, ", and ");
} catch (const sdk::Failure& failure) {
  entry["now"] = failure.what();
  if (failure.status() != CLPACK_ERROR_OPTIONS_MISMATCH) return;
  entry["fix"] =
      "If the application is right to pass these options, `clpack record --from-log` adds:\n" +
      variant_table(*index.find_program(load.program), load.options);
}

}  // namespace

json explain_log(const sdk::PackReader& pack, const std::string& file) {
  const sdk::PackLabel& label = pack.header().label;
  json entries = json::array();
  for (const LoggedLoad& load : parse_support_log(read_text(file), file)) {
    json entry = {{"status", clpack_status_name(load.status)},
                  {"count", load.count},
                  {"report", load.report},
                  {"product", load.product},
                  {"release", load.release},
                  {"program", load.program},
                  {"options", load.options},
                  {"devices", json::array()}};
    for (const sdk::Device& device : load.devices) {
      entry["devices"].push_back(
          fmt::format("{} ({}, driver {})", device.name, device.platform, device.driver_version));
    }
    if (load.status != CLPACK_OK && !load.program.empty()) {
      if (load.product != label.product) {
        entry["now"] =
            fmt::format("it is no answer, since the load was from a pack of '{}'", load.product);
      } else if (load.has_withheld_option()) {
        entry["fix"] =
            "A define is code, which logs leave out. Record the application with the customer's "
            "settings.";
      } else {
        try_again(pack.index(), load, entry);
      }
    }
    entries.push_back(std::move(entry));
  }
  if (entries.empty()) fail("{} has no clpack-log line: it is not what CLPACK_LOG wrote", file);
  return entries;
}

void print_explained_log(const json& entries) {
  for (const json& entry : entries) {
    const auto text = [&](const char* key) { return entry.value(key, ""); };
    const std::string request = sdk::concat(text("program"), ' ', text("options"));
    fmt::print("\n{}: {}{}\n", text("program").empty() ? "No program" : sdk::trim(request, " "),
               text("status") == "CLPACK_OK" ? "loaded" : text("status"),
               entry["count"] == 1 ? "" : fmt::format(", {} times", entry["count"].dump()));
    if (!text("program").empty()) fmt::print("  from release {}\n", entry["release"].dump());
    for (const json& device : entry["devices"]) fmt::print("  on {}\n", device.get<std::string>());
    for (const json& line : entry["report"]) fmt::print("  {}\n", line.get<std::string>());
    if (entry.contains("now")) fmt::print("  With this pack: {}\n", text("now"));
    if (entry.contains("fix")) fmt::print("  Fix: {}\n", text("fix"));
  }
}

}  // namespace clpack::packer
