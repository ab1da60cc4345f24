#include "sdk/drivers/pocl_layout.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "sdk/base/limits.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk::pocl {
namespace {

constexpr const char* kBuildStamp = "last_accessed";  // PoCL touches it after each build

std::map<Path, std::filesystem::file_time_type> build_times(const Path& root) {
  std::map<Path, std::filesystem::file_time_type> times;
  for (const Path& group : entries_of(root)) {
    for (const Path& folder : entries_of(group)) {
      std::error_code missing;
      const auto time = std::filesystem::last_write_time(folder / kBuildStamp, missing);
      if (!missing) times.emplace(folder, time);
    }
  }
  return times;
}

// Bitcode has its symbols' names in plain text.
bool lacks_a_kernel(const Path& folder, const std::vector<std::string>& kernels) {
  if (!is_there(folder / kBitcodeFile)) return true;
  const Secret bitcode = read_file(folder / kBitcodeFile, limits::kPayloadSize);
  return !std::ranges::all_of(kernels,
                              [&](auto& name) { return contains(text_of(bitcode), name); });
}

}  // namespace

// The name follows a header whose length differs between versions.
Path folder_named_in(ByteView binary) {
  constexpr size_t kLongestHeader = 128;
  constexpr size_t kNameSize = 40;
  const std::string_view header = text_of(binary).substr(0, kLongestHeader);
  for (size_t start = 0; start + kNameSize <= header.size(); ++start) {
    const std::string_view name = header.substr(start, kNameSize);
    if (name[2] == '/' && name.find_first_not_of("ABCDEFGHIJKLMNOP") == 2 &&
        name.find_last_not_of("ABCDEFGHIJKLMNOP") == 2) {
      return name;
    }
  }
  return {};
}

bool was_built(const Path& program_folder) { return is_there(program_folder / kBuildStamp); }

std::vector<Path> launch_files(const Path& program_folder) {
  std::vector<Path> files;
  for (const Path& kernel : entries_of(program_folder)) {
    for (const Path& size : entries_of(kernel)) {
      for (const Path& file : entries_of(size)) {
        if (file.extension() != ".so" && file.extension() != ".dll") continue;
        files.push_back(kernel.filename() / size.filename() / file.filename());
      }
    }
  }
  return files;
}

std::shared_mutex& folder_mutex() {
  static auto* const mutex = new std::shared_mutex;
  return *mutex;
}

// PoCL does not say which folder is a program's, so this looks for the one whose stamp has changed.
// The host's own builds on other threads are told apart by their kernels' names.
LocatedProgram build_and_locate(const Path& root, const std::function<ProgramHandle()>& build) {
  const std::lock_guard lock(folder_mutex());
  auto before = build_times(root);
  ProgramHandle program = build();
  std::vector<Path> folders;
  for (const auto& [folder, time] : build_times(root)) {
    if (before[folder] != time) folders.push_back(folder);
  }
  if (folders.size() > 1) {
    const std::vector<std::string> kernels = kernel_names(program.get());
    std::erase_if(folders, [&](const Path& folder) { return lacks_a_kernel(folder, kernels); });
  }
  return {std::move(program), folders.size() == 1 ? folders[0].lexically_relative(root) : Path()};
}

}  // namespace clpack::sdk::pocl
