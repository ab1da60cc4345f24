#include "packer/cli/windows_run.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "packer/cli/loader_replacement.hpp"
#include "packer/cli/output.hpp"
#include "packer/support/files.hpp"
#include "packer/support/messages.hpp"

namespace clpack::packer {
namespace {

// Renames each file in the settings to one in the shared folder. Gives the old names by the new.
std::map<std::string, Path> rename_files(layer::Settings& settings) {
  std::map<std::string, Path> originals;
  const auto rename = [&](std::string& file) {
    const std::string copy = fmt::format("input-{}", originals.size());
    originals[copy] = std::exchange(file, copy);
  };
  if (!settings.pack.empty()) rename(settings.pack);
  for (layer::Fields* files :
       {&settings.signers, &settings.product_keys, &settings.issuers, &settings.licenses}) {
    std::ranges::for_each(*files, rename);
  }
  return originals;
}

bool have_same_bytes(const Path& one, const Path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Reader = std::istreambuf_iterator<char>;
  return std::equal(Reader(first), Reader(), Reader(second), Reader());
}

Strings gaps_in(const ApplicationRun& run) {
  const size_t started = run.count(layer::EventKind::kStarted);
  const size_t ended = run.count(layer::EventKind::kEnded);
  if (started == 0) {
    return {
        "no process has used the OpenCL.dll that --prepare added. It must be beside the "
        "executable, in a folder that the application can write to"};
  }
  if (started <= ended) return {};
  return {fmt::format("{} crashed, been killed or not ended yet",
                      counted(started - ended, "process has", "processes have"))};
}

}  // namespace

std::vector<Parameter> WindowsRun::parameters() {
  return {{"--prepare", "DIR", "In place of the command: get a Windows executable's folder ready",
           &to_prepare},
          {"--sdk", "DIR", "The unpacked Windows archive, for --prepare", &sdk},
          {"--collect", "DIR", "Once the executable has run: take the result out of that folder",
           &to_collect}};
}

void WindowsRun::check_usage(const Strings& command) const {
  const std::array given = {!command.empty(), !to_prepare.empty(), !to_collect.empty()};
  if (std::ranges::count(given, true) > 1) {
    throw UsageError("give only one of a command, --prepare and --collect");
  }
  if (!to_prepare.empty() && sdk.empty()) throw UsageError("--prepare needs --sdk");
  if (!sdk.empty() && !is_wanted()) throw UsageError("--sdk needs --prepare");
}

void WindowsRun::prepare(layer::Settings settings) const {
  const Path folder = to_prepare;
  const Path shared = folder / layer::kWindowsFolder;
  const auto library = LoaderReplacement::from_sdk("clpack-layer", sdk);
  if (!library.is_for_windows()) fail("{} is not the SDK for Windows", sdk);
  if (!is_directory(folder)) fail("{} is not a folder", to_prepare);
  library.check_place(folder);
  if (exists(shared / layer::kSettingsFile)) {
    remove_all(shared);
  } else if (exists(folder / library.name)) {
    fail("{} has a bundle. Prepare a folder that has the application's sources", to_prepare);
  }
  if (!create_directory(shared)) fail("{} is in the way", shared.native());
  permissions(shared, std::filesystem::perms::owner_all);

  const auto originals = rename_files(settings);
  write_scratch(shared / layer::kSettingsFile, settings.encode());
  write_scratch(shared / layer::kEventsFile, "");
  for (const auto& [copy, original] : originals) copy_output(original, shared / copy);
  library.write(folder);
  fmt::print(stderr,
             "clpack: added {} and {} to {}. Run the application there on Windows, and then this "
             "command again with --collect.\n",
             library.name, layer::kWindowsFolder, to_prepare);
}

ApplicationRun WindowsRun::collect(layer::Settings settings) const {
  const Path folder = to_collect;
  const Path shared = folder / layer::kWindowsFolder;
  if (!exists(shared / layer::kSettingsFile)) {
    fail("{} has no {}: give --prepare first", to_collect, layer::kWindowsFolder);
  }
  // A verdict must be of the pack that the command names.
  const bool has_same_files = std::ranges::all_of(rename_files(settings), [&](const auto& file) {
    return have_same_bytes(shared / file.first, file.second);
  });
  if (!has_same_files || read_text(shared / layer::kSettingsFile) != settings.encode()) {
    fail("{} was prepared with other options, or another pack or key", to_collect);
  }

  ApplicationRun run;
  if (exists(shared / layer::kEventsFile)) {
    run.events = layer::decode_events(read_text(shared / layer::kEventsFile));
    run.gaps = gaps_in(run);
  } else {
    run.gaps = {fmt::format("the application could not write to {}", shared.native())};
  }
  remove(folder / "OpenCL.dll");
  remove_all(shared);
  return run;
}

}  // namespace clpack::packer
