#include "packer/cli/pack.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "packer/build/build.hpp"
#include "packer/build/depfile.hpp"
#include "packer/build/summary.hpp"
#include "packer/cli/commands.hpp"
#include "packer/cli/output.hpp"
#include "packer/support/files.hpp"
#include "packer/support/messages.hpp"
#include "packer/support/process.hpp"
#include "packer/targets/kinds.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::packer {
namespace {

// One line of a terminal that is written over, and is gone at the end.
class StatusLine {
 public:
  explicit StatusLine(bool wanted) : shown_(wanted && isatty(STDERR_FILENO) != 0) {}
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  void show(std::string_view text) const noexcept {
    if (!shown_) return;
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const size_t width = std::min<size_t>(text.size(), size.ws_col > 1 ? size.ws_col - 1 : 79);
    static_cast<void>(std::fprintf(stderr, "\r\033[K%.*s", static_cast<int>(width), text.data()));
  }

 private:
  bool shown_;
};

Strings checked_targets(const Strings& given) {
  Strings targets;
  for (const std::string& target : given) {
    if (const auto problem = target_problem(target)) throw UsageError(*problem);
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  return targets;
}

std::unique_ptr<BuildCache> open_build_cache(const PackOptions& options) {
  if (options.no_cache) return nullptr;
  try {
    return std::make_unique<BuildCache>(options.cache, uint64_t{options.cache_megabytes} << 20);
  } catch (const std::runtime_error& error) {
    print_warning(fmt::format("packing without the build cache: {}", error.what()));
    return nullptr;
  }
}

void print_pack_summary(const std::string& output, const BuildResult& built, uint64_t size) {
  size_t entries = 0;
  for (const ProgramDraft& program : built.contents.programs) {
    for (const auto& [key, list] : program.variants) entries += list.size();
  }
  fmt::print("Packed {}: {}, {}, {} ({} compiled, {} reused{})\n{}", output,
             counted(built.contents.programs.size(), "program"),
             counted(entries, "entry", "entries"), readable_size(size), built.compiled,
             built.reused, built.imported != 0 ? fmt::format(", {} imported", built.imported) : "",
             describe_coverage(built.contents) + describe_notes(built));
}

// As sha256sum writes them, but without the carriage returns of a text, which git may add or drop.
std::string format_sums(const Path& root, const std::vector<Path>& inputs) {
  std::string lines;
  for (const Path& input : inputs) {
    std::string contents = read_text(input);
    if (contents.find('\0') == std::string::npos) std::erase(contents, '\r');
    lines += fmt::format("{}  {}\n", sdk::to_hex(sdk::sha256(sdk::bytes_of(contents))),
                         relative(input, root).generic_string());
  }
  return lines;
}

}  // namespace

std::vector<Path> run_pack(const PackOptions& options, const std::string& name) {
  options.writing.check_usage();
  const Strings targets = checked_targets(options.targets);
  set_default_timeout(std::chrono::seconds(options.timeout));
  const Manifest manifest = read_manifest(options.manifest);
  const Destination destination = options.writing.open();
  const Plan plan(manifest, targets);
  for (const std::string& warning : plan.warnings()) print_warning(warning);
  const std::vector<Path> inputs = plan.files();
  check_output(destination.output, inputs);
  if (!options.depfile.empty()) check_output(options.depfile, inputs);
  if (!options.sums.empty()) check_output(options.sums, inputs);
  const std::string sums = options.sums.empty() ? "" : format_sums(manifest.root(), inputs);

  const std::unique_ptr<BuildCache> cache = open_build_cache(options);
  const ScratchFolder spool;
  BuildResult built;
  uint64_t size = 0;
  {
    const StatusLine status(!options.quiet);
    const auto progress = [&](size_t done, size_t total, const std::string& what) {
      status.show(fmt::format("[{}/{}] {}", done, total, what));
    };
    built = build_plan(plan, {options.jobs, cache.get(), options.strict, progress}, spool);
    built.contents.label.development = options.development;
    if (!options.depfile.empty()) {
      write_output(options.depfile, format_depfile(destination.output, inputs),
                   sdk::OutputFile::Existing::kReplace);
    }
    SealSettings sealing{options.jobs, std::nullopt};
    if (cache) sealing.cache_folder = cache->compressed_folder();
    status.show("Compressing and signing ");
    size = seal(built.contents, destination, sealing);
  }
  if (!options.sums.empty()) write_output(options.sums, sums, sdk::OutputFile::Existing::kReplace);
  for (const std::string& warning : describe_source_errors(built)) print_warning(warning);
  if (!options.quiet) print_pack_summary(name, built, size);
  return inputs;
}

std::vector<Parameter> PackOptions::building_parameters() {
  return {
      {"--target", "TARGET", "Build this target, in place of the manifest's", &targets},
      {"-j,--jobs", "N", "Compile this many at once (one for each core)", &jobs},
      {"--timeout", "SECONDS", fmt::format("How long one compiler may run ({})", timeout),
       &timeout},
      {"--cache", "DIR", "Keep the build cache here (~/.cache)", &cache},
      {"--cache-limit", "MIB", fmt::format("The build cache's size ({})", cache_megabytes),
       &cache_megabytes},
      {"--no-cache", "", "Neither read nor write the build cache", &no_cache},
      {"--development", "", "Mark the pack as made with throw-away keys", &development},
      {"--strict", "", "Fail if the source does not compile for some devices", &strict},
      {"-q,--quiet", "", "Print only warnings and errors", &quiet},
  };
}

Subcommand pack_command() {
  const auto options = std::make_shared<PackOptions>();
  const std::vector<Parameter> own = {
      {"MANIFEST", "FILE", "The manifest (clpack.toml)", &options->manifest},
      {"--depfile", "FILE", "List the files that were read, for Make or Ninja", &options->depfile},
      {"--sums", "FILE", "List their hashes, for CLPACK_PREBUILT", &options->sums},
  };
  return {
      "pack",
      "Compile a manifest's programs into a signed, encrypted pack",
      "Compiles every variant for every target, audits each payload for names from the source, and "
      "writes the pack whole or not at all. It needs only the product's public key. Targets are "
      "spirv, spirv32, local, local:NAME, nvidia:sm_90, ptx:sm_75, amd:gfx1030 and intel:dg2. The "
      "build cache holds compiled code that is not encrypted: do not ship it.",
      {"clpack pack clpack.toml --sign acme.sign.pem --to acme.product.pub -o app.clpack",
       "clpack pack --target local --sign builder.sign.pem --to acme.product.pub -o part.clpack"},
      joined(joined(options->writing.parameters(), own), options->building_parameters()),
      [options] { run_pack(*options, options->writing.output); }};
}

}  // namespace clpack::packer
