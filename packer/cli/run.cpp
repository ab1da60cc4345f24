#include <charconv>
#include <cmath>

#include "packer/cli/application.hpp"
#include "packer/cli/commands.hpp"
#include "packer/cli/run_report.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/cli/windows_run.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/platform/process_folder.hpp"

namespace clpack::packer {
namespace {

constexpr double kDefaultTolerance = 1e-5;

struct RunOptions {
  std::string pack;
  ReadingOptions reading;
  bool compare = false;
  std::string tolerance;
  Strings skipped_kernels;
  std::string device;
  std::vector<std::string> command;
  WindowsRun windows;
};

std::optional<double> checked_tolerance(const RunOptions& options) {
  if (!options.compare) {
    if (!options.tolerance.empty()) throw UsageError("--tolerance needs --compare");
    if (!options.skipped_kernels.empty()) throw UsageError("--skip needs --compare");
    return std::nullopt;
  }
  if (options.tolerance.empty()) return kDefaultTolerance;
  const char* end = options.tolerance.data() + options.tolerance.size();
  double value = -1;
  if (std::from_chars(options.tolerance.data(), end, value).ptr != end || !std::isfinite(value) ||
      value < 0) {
    throw UsageError("--tolerance must be a number, 0 or more");
  }
  return value;
}

layer::Settings layer_settings(const RunOptions& options) {
  // The application may change its working folder, and opens the files again.
  const auto absolute_path = [](const std::string& file) {
    if (!std::filesystem::is_regular_file(file)) fail("{} is not a regular file", file);
    return std::filesystem::canonical(file).native();
  };
  layer::Settings settings{"", absolute_path(options.pack)};
  for (const auto& file : options.reading.signers) settings.signers.push_back(absolute_path(file));
  for (const auto& file : options.reading.product_keys) {
    settings.product_keys.push_back(absolute_path(file));
  }
  for (const auto& file : options.reading.issuers) settings.issuers.push_back(absolute_path(file));
  for (const auto& file : options.reading.licenses)
    settings.licenses.push_back(absolute_path(file));
  settings.machine = options.reading.machine;
  return settings;
}

void run_with_pack(const RunOptions& options) {
  options.windows.check_usage(options.command);
  if (options.command.empty() && !options.windows.is_wanted())
    throw UsageError("give the application after --");
  const std::optional<double> tolerance = checked_tolerance(options);
  const sdk::PackReader reader = options.reading.open(options.pack);
  require_texts(reader, options.pack);
  layer::Settings settings = layer_settings(options);
  settings.tolerance = tolerance;
  settings.disguise = disguise_for(options.device);
  settings.skipped_kernels = options.skipped_kernels;
  for (const std::string& name : options.skipped_kernels) {
    if (!has_kernel(reader.index(), name)) fail("--skip: the pack has no kernel '{}'", name);
  }
  if (!options.windows.to_prepare.empty()) return options.windows.prepare(settings);
  if (!options.windows.to_collect.empty()) {
    return report_run(options.windows.collect(settings), reader.index(), options.compare);
  }
  // The application inherits these variables, so no driver starts with its own cache folder.
  const Path caches = sdk::make_process_folder().path;
  sdk::remove_after_any_death(caches);
  sdk::redirect_all_drivers(caches);

  report_run(run_application(options.command, settings), reader.index(), options.compare);
}

}  // namespace

Subcommand run_command() {
  const auto options = std::make_shared<RunOptions>();
  return {
      "run",
      "Run an unmodified application with its programs taken from a pack",
      "It lists each program that was not in the pack, and ends with the application's status. "
      "With --compare, each launch also runs from source on the same inputs. The status is then 1 "
      "if results differ or could not be compared, a kernel writes outside a buffer, or a program "
      "was not in the pack. It ends with the kernels and variants that the run did not reach.",
      {"clpack run app.clpack --trust acme.sign.pub --key acme.product.pem -- ./app photo.raw",
       "clpack run app.clpack --trust acme.sign.pub --key acme.product.pem --compare -- ctest"},
      joined(
          {{"PACK", "FILE", "The pack", &options->pack, kRequired},
           {"COMMAND", "FILE", "After --: the application and its arguments", &options->command},
           options->reading.trust_parameter(),
           options->reading.key_parameter(kRequired),
           disguise_parameter(&options->device),
           {"--compare", "", "Run each launch from source too, and compare", &options->compare},
           {"--tolerance", "NUMBER",
            fmt::format("The relative difference allowed in real numbers ({})", kDefaultTolerance),
            &options->tolerance},
           {"--skip", "KERNEL", "Do not compare this kernel, as when it has no one right result",
            &options->skipped_kernels}},
          joined(options->windows.parameters(), options->reading.license_parameters())),
      [options] { run_with_pack(*options); }};
}

}  // namespace clpack::packer
