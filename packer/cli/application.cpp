#include "packer/cli/application.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "packer/layer/posix/loss_alarm.hpp"
#include "packer/support/device_answers.hpp"
#include "packer/support/files.hpp"
#include "packer/support/process.hpp"
#include "packer/support/tools.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/posix/descriptor.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::packer {
namespace {

// A daemon that the application has started may never end.
constexpr std::chrono::seconds kLongestWaitForOrphans(30);

std::atomic<pid_t> application_id = 0;
std::atomic<bool> was_signalled = false;

// The terminal has already sent the application its own SIGINT or SIGQUIT.
void pass_signal_on(int signal, siginfo_t* sent, void* /*context*/) {
  was_signalled = true;
  if (application_id > 0 && sent->si_code != SI_KERNEL) kill(application_id, signal);
}

Path layer_library() {
  const Path folder = own_executable().parent_path();
  Path library = Tools().require(
      {"layer",
       {folder / "clpack-layer.so", folder / CLPACK_LAYER_FROM_BIN / "clpack-layer.so"},
       "clpack-layer.so, which is built and installed with clpack"});
  if (library.native().find(':') != std::string::npos) {
    fail("an OpenCL loader cannot load {}, since its path has a colon", library.native());
  }
  return library;
}

// The names of this process's children, by id.
std::map<pid_t, std::string> child_processes() {
  std::map<pid_t, std::string> children;
  for (const Path& process : sdk::entries_of("/proc")) {
    std::string line;  // "ID (NAME) STATE PARENT ..."
    std::getline(std::ifstream(process / "stat"), line);
    const size_t start = line.find('(');
    const size_t end = line.rfind(')');
    if (end == std::string::npos || line.size() < end + 5) continue;
    if (std::stoi(line.substr(end + 4)) != getpid()) continue;
    children[std::stoi(line)] = line.substr(start + 1, end - start - 1);
  }
  return children;
}

// Processes whose parents have ended are this one's children now, beside its own `helpers`. Gives
// the names of those that still run after the longest wait, or a signal.
Strings wait_for_orphans(const std::map<pid_t, std::string>& helpers) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForOrphans;
  while (true) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    Strings names;
    for (const auto& [id, name] : child_processes()) {
      if (!helpers.contains(id)) names.push_back(name);
    }
    if (names.empty() || was_signalled || std::chrono::steady_clock::now() > deadline) return names;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

ApplicationRun run_in_foreground(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  constexpr std::array kPassedOn = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kPassedOn.size()> before{};
  struct sigaction action{};
  action.sa_sigaction = pass_signal_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (size_t i = 0; i < kPassedOn.size(); ++i) {
    sigaction(kPassedOn[i], nullptr, &before[i]);
    if (before[i].sa_handler != SIG_IGN) sigaction(kPassedOn[i], &action, nullptr);
  }

  const auto helpers = child_processes();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t id = 0;
  const int error = posix_spawnp(&id, arguments[0], nullptr, nullptr, arguments.data(), environ);
  application_id = id;
  int status = 0;
  for (pid_t ended = 0; error == 0 && ended != id && ended >= 0;) ended = wait(&status);
  application_id = 0;
  const Strings orphans = wait_for_orphans(helpers);
  for (size_t i = 0; i < kPassedOn.size(); ++i) sigaction(kPassedOn[i], &before[i], nullptr);
  if (error != 0) fail("cannot start {}: {}", command[0], sdk::system_error_text(error));
  ApplicationRun run{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), {}};
  if (!orphans.empty()) {
    run.gaps.push_back(
        fmt::format("the application left {} running, whose later work is not seen. Make the "
                    "command wait for it",
                    sdk::join(orphans, " and ")));
  }
  return run;
}

}  // namespace

size_t ApplicationRun::count(layer::EventKind kind) const {
  return static_cast<size_t>(std::ranges::count(events, kind, &layer::Event::kind));
}

std::vector<std::string> ApplicationRun::texts(layer::EventKind kind) const {
  std::set<std::string_view> seen;
  std::vector<std::string> found;
  for (const layer::Event& event : events) {
    if (event.kind == kind &&
        seen.insert(event.subject.empty() ? event.text : event.subject).second) {
      found.push_back(event.text);
    }
  }
  return found;
}

ApplicationRun run_application(const std::vector<std::string>& command, layer::Settings settings) {
  const std::string others = sdk::environment_variable("OPENCL_LAYERS");
  settings.layers = (others.empty() ? "" : others + ':') + layer_library().native();
  const ScratchFolder folder;
  write_scratch(folder / layer::kSettingsFile, settings.encode());
  write_scratch(folder / layer::kEventsFile, "");
  sdk::change_environment({{"OPENCL_LAYERS", settings.layers}});
  sdk::change_environment({{layer::kFolderVariable, folder.path().native()}});
  // Binaries that an earlier run has cached would hide the application's builds.
  sdk::make_private_folders(folder / "cache");
  sdk::change_environment({{"XDG_CACHE_HOME", (folder / "cache").native()}});

  layer::LossAlarm alarm(folder.path());
  if (!alarm.listen()) fail("cannot make a socket: {}", sdk::system_error_text());

  ApplicationRun run = run_in_foreground(command);
  run.events = layer::decode_events(read_text(folder / layer::kEventsFile));
  if (alarm.was_raised()) {
    run.gaps.push_back(fmt::format(
        "one of the application's processes could not use {}, so its work is not seen. Either it "
        "changed its user (run clpack as that user), or the disk is full",
        folder.path().native()));
  }
  return run;
}

Parameter disguise_parameter(std::string* into) {
  return {"--as", "FILE",
          "Show the application this device: nvidia, amd, intel, apple, or a file from 'clpack "
          "devices --json'",
          into};
}

layer::DeviceAnswers disguise_for(const std::string& device) {
  static const std::map<std::string_view, std::string_view> kProfiles = {
#include "device_profiles.inc"
  };
  if (device.empty()) return {};
  const auto built_in = kProfiles.find(device);
  if (built_in == kProfiles.end() && !sdk::is_there(device)) {
    throw UsageError(fmt::format(
        "--as takes nvidia, amd, intel, apple or a file, and '{}' is none of those", device));
  }
  DeviceProfile profile = parse_device_profile(
      built_in != kProfiles.end() ? std::string(built_in->second) : read_text(device), device);
  fmt::print(stderr, "clpack: the application sees each device as {}.\n", profile.name);
  return std::move(profile.answers);
}

std::string why_no_builds(const ApplicationRun& run) {
  if (run.count(layer::EventKind::kStarted) != 0)
    return "the application built no program from source";
  return "the application did not use OpenCL, found no driver, or has a loader without layers "
         "(such as ocl-icd before 2.3; put a newer libOpenCL.so.1 in LD_PRELOAD)";
}

}  // namespace clpack::packer
