#include <fcntl.h>
#include <sys/file.h>

#include "packer/cli/application.hpp"
#include "packer/cli/commands.hpp"
#include "packer/cli/output.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/cli/windows_run.hpp"
#include "packer/record/library_proposals.hpp"
#include "packer/record/recording.hpp"
#include "packer/support/files.hpp"
#include "packer/support/messages.hpp"
#include "packer/support/tokens.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/posix/descriptor.hpp"

namespace clpack::packer {
namespace {

struct RecordOptions {
  std::string output;
  std::string product;
  std::string device;
  Strings source_folders;
  Strings logs;
  Strings command;
  bool failed_builds = false;
  WindowsRun windows;
};

using RecordedPrograms = std::vector<layer::RecordedProgram>;

// What customers' products asked for, and their packs did not have.
struct Misses {
  std::vector<sdk::drop_in::BuildRequest> requests;  // from the drop-in's build logs
  std::vector<LoggedLoad> loads;                     // from CLPACK_LOG

  bool empty() const { return requests.empty() && loads.empty(); }
};

Misses misses_in(const Strings& logs) {
  Misses misses;
  for (const std::string& log : logs) {
    const size_t before = misses.requests.size() + misses.loads.size();
    const std::string text = read_text(log);
    for (std::string_view rest = text; !rest.empty();) {
      const auto request = sdk::drop_in::BuildRequest::from_line(sdk::take_line(rest));
      if (request) misses.requests.push_back(*request);
    }
    for (LoggedLoad& load : parse_support_log(text, log)) {
      if (load.status == CLPACK_ERROR_OPTIONS_MISMATCH ||
          load.status == CLPACK_ERROR_NO_CANDIDATE || load.status == CLPACK_ERROR_NO_SUCH_PROGRAM) {
        misses.loads.push_back(std::move(load));
      }
    }
    if (misses.requests.size() + misses.loads.size() == before) {
      fail("{} has no clpack-request line, and no load that lacked a variant or a target", log);
    }
  }
  return misses;
}

KernelFiles find_kernel_files(const RecordOptions& options, const RecordedPrograms& programs) {
  std::set<std::string> folders;
  for (const layer::RecordedProgram& program : programs) {
    folders.insert(program.folders.begin(), program.folders.end());
    for (const auto& unit : program.units) {
      for (const std::string& folder : sdk::parse_options(unit.options).includes) {
        folders.insert(Path(program.folders.at(0)) / folder);
      }
    }
  }
  for (const std::string& word : options.command) {
    std::error_code error;
    const Path path = std::filesystem::canonical(word, error);
    if (!error) folders.insert(is_directory(path, error) ? path : path.parent_path());
  }
  if (!options.windows.to_collect.empty()) folders.insert(options.windows.to_collect);
  KernelFiles files;
  for (const std::string& folder : options.source_folders) files.search(folder);
  for (const std::string& folder : folders) files.search(folder);
  return files;
}

// One program that cannot be added does not cost the user the others. False if it was left out.
template <class Add>
bool try_to_add(std::string_view what, Add add) {
  try {
    add();
    return true;
  } catch (const std::runtime_error& error) {
    print_warning(fmt::format("{} is left out: {}", what, error.what()));
    return false;
  }
}

void print_recording(const Recording& recording, const Path& manifest,
                     const RecordedPrograms& programs, const std::string& shown_device) {
  fmt::print(stderr, "clpack: added {} and {} to {}, which has {}.\n",
             counted(recording.new_programs(), "program"),
             counted(recording.new_variants(), "variant"), manifest.native(),
             counted(recording.program_count(), "program"));
  for (const std::string& target : recording.new_targets()) {
    fmt::print(stderr, "clpack: added the target '{}'.\n", target);
  }
  for (const std::string& line : recording.advice()) fmt::print(stderr, "{}\n", line);
  std::set<std::string> devices;
  for (const layer::RecordedProgram& program : programs) devices.insert(program.device);
  if (devices.empty()) return;
  fmt::print(stderr,
             "Recorded on {}{}. On other devices, and with other inputs, the application may ask "
             "for other options: record with --as nvidia, amd, intel and apple too.\n",
             sdk::join(devices, " and "), shown_device.empty() ? "" : " as " + shown_device);
}

layer::Settings recording_settings(const RecordOptions& options) {
  return {.layers = "", .disguise = disguise_for(options.device)};
}

ApplicationRun run_recorded(const RecordOptions& options) {
  if (!options.windows.to_collect.empty())
    return options.windows.collect(recording_settings(options));
  if (options.command.empty()) return {};
  // With these caches on, a library builds a text only once, and then loads binaries.
  sdk::change_environment({{"OPENCV_OPENCL_CACHE_ENABLE", "0"}, {"PYOPENCL_NO_CACHE", "1"}});
  return run_application(options.command, recording_settings(options));
}

// A build that fails here may have code that only another device takes, or be a probe that builds
// nowhere. It is taken for the first if the application needed it under --as.
RecordedPrograms programs_of(const ApplicationRun& run, const RecordOptions& options) {
  const bool keep_failed = options.failed_builds || (!options.device.empty() && run.status != 0);
  Strings encoded = run.texts(layer::EventKind::kRecorded);
  std::set<std::string> failed;
  for (const std::string& one : run.texts(layer::EventKind::kRefused)) {
    const auto units = layer::RecordedProgram::decode(one).units;
    failed.insert(describe_unbuilt_program(sdk::join(units.at(0).strings, "")));
    if (keep_failed) encoded.push_back(one);
  }
  if (!failed.empty()) {
    print_warning(fmt::format(
        "the local driver did not build {}. {}", sdk::join(failed, ", "),
        keep_failed ? "That is recorded, but later builds may be missing"
                    : "That is not recorded. If other drivers build it, pass --failed-builds"));
  }
  RecordedPrograms programs;
  std::ranges::transform(encoded, std::back_inserter(programs), layer::RecordedProgram::decode);
  return programs;
}

void run_record(const RecordOptions& options) {
  options.windows.check_usage(options.command);
  if (!options.windows.to_prepare.empty())
    return options.windows.prepare(recording_settings(options));
  if (options.command.empty() && options.logs.empty() && !options.windows.is_wanted()) {
    throw UsageError("give the application after --, or --from-log");
  }
  for (const std::string& folder : options.source_folders) {
    if (!std::filesystem::is_directory(folder)) fail("{} is not a folder", folder);
  }
  const Misses misses = misses_in(options.logs);
  const Path folder = options.output;
  const Path manifest = folder / "clpack.toml";
  const std::string product = !options.product.empty() ? options.product
                              : options.command.empty()
                                  ? "product"
                                  : Path(options.command[0]).filename().native();
  // A folder that cannot be written, or a manifest that does not parse, fails before the run.
  create_directories(folder);
  check_output(manifest);
  const Recording before_the_run(folder, product);

  const ApplicationRun run = run_recorded(options);
  for (const std::string& warning : run.texts(layer::EventKind::kWarning)) print_warning(warning);
  for (const std::string& gap : run.gaps) print_warning(gap);
  const RecordedPrograms programs = programs_of(run, options);
  if (programs.empty() && misses.empty()) {
    if (run.status != 0)
      fail("nothing was recorded: the application ended with status {}", run.status);
    fail("nothing was recorded: {}", why_no_builds(run));
  }
  const KernelFiles files = find_kernel_files(options, programs);

  // Tests that are run side by side may each be recorded into one folder.
  const sdk::Descriptor lock(folder, O_RDONLY);
  flock(lock.get(), LOCK_EX);
  Recording recording(folder, product);
  bool added_all = true;
  for (const layer::RecordedProgram& program : programs) {
    const std::string what =
        program.kernels.empty() ? "a program" : "the program with " + program.kernels[0];
    added_all &= try_to_add(what, [&] { recording.add(program, files); });
  }
  for (const auto& request : misses.requests) {
    added_all &=
        try_to_add("the request for " + request.text.to_text(), [&] { recording.add(request); });
  }
  for (const LoggedLoad& load : misses.loads) {
    added_all &= try_to_add(load.program.empty() ? "a load" : "the load of " + load.program,
                            [&] { recording.add(load); });
  }
  if (recording.new_variants() != 0 || !recording.new_targets().empty()) {
    const std::string text = recording.manifest_text();  // first, since it can fail
    recording.write_sources();
    write_output(manifest, text, sdk::OutputFile::Existing::kReplace);
  }
  print_recording(recording, manifest, programs, options.device);
  for (const std::string& line : propose_libraries(programs, files, manifest))
    fmt::print(stderr, "{}\n", line);
  if (run.status != 0) {
    print_warning(fmt::format("the application ended with status {}", run.status));
    throw ExitStatus{run.status};
  }
  if (!added_all) fail("some programs were left out");
}

}  // namespace

Subcommand record_command() {
  const auto options = std::make_shared<RecordOptions>();
  return {
      "record",
      "Run an application, and write a manifest of the programs that it builds",
      "The folder gets clpack.toml, and a copy of each source and header. Later runs add to the "
      "end of the manifest, and keep your edits. Child processes are followed. The exit status "
      "is the application's, or 1 if a program had to be left out.",
      {"clpack record -o recorded -- ./app photo.raw",
       "clpack record -o recorded --as nvidia -- ctest",
       "clpack record -o recorded --from-log customer.log"},
      joined(
          {{"COMMAND", "FILE", "After --: the application and its arguments", &options->command},
           {"-o,--output", "DIR", "The folder to write, or to add to", &options->output, kRequired},
           disguise_parameter(&options->device),
           {"--sources", "DIR", "Where the kernel files are, if not near the application",
            &options->source_folders},
           {"--failed-builds", "", "Also record the programs that the local driver does not build",
            &options->failed_builds},
           {"--from-log", "FILE", "Add what failed loads lacked, from a CLPACK_LOG or a build log",
            &options->logs},
           {"--product", "NAME", "A new manifest's product (the command's name)",
            &options->product}},
          options->windows.parameters()),
      [options] { run_record(*options); }};
}

}  // namespace clpack::packer
