#include "sdk/cache/folder_build.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/cache/cache_folder.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace {

// Past this, building the bitcode once costs more than several later starts gain.
constexpr size_t kLargestBitcodeInput = size_t{512} << 10;

cl_context context_of_program(cl_program program) {
  cl_context context = nullptr;
  check_opencl(
      opencl().clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, nullptr),
      "clGetProgramInfo");
  return context;
}

}  // namespace

FolderBuild::FolderBuild(const Device& device, Secret bytes)
    : device_(device),
      bytes_(std::move(bytes)),
      entry_(read_folder_entry(bytes_).value_or(FolderEntry())),
      files_{vendor_of(device).folder_layout(),
             ProtectedBuild(device, schema::Form::Spirv, bytes_.size()).folder(),
             {}} {}

std::optional<FolderBuild> FolderBuild::start(const Device& device, const FolderEntry& input) {
  if (vendor_of(device).folder_layout() == nullptr) return std::nullopt;
  FolderBuild build(device, write_folder_entry(input));
  build.before_ = build.files_.layout->build_times(build.files_.root);
  return build;
}

std::optional<FolderBuild> FolderBuild::restore(const Device& device, Secret& cached) {
  if (vendor_of(device).folder_layout() == nullptr || !read_folder_entry(cached))
    return std::nullopt;
  FolderBuild build(device, std::move(cached));
  ProgramFiles& files = build.files_;
  if (files.root.empty()) return build;
  files.put_back(build.entry_);
  if (files.folders.empty()) build.before_ = files.layout->build_times(files.root);
  return build;
}

void FolderBuild::check_files_were_used() const {
  if (before_ || entry_.kind == InputKind::kBinary) return;
  const auto was_built = [&](const auto& folder) {
    return files_.layout->was_built(folder.second);
  };
  if (std::ranges::none_of(files_.folders, was_built)) {
    throw Refusal("the driver did not use the entry's files");
  }
}

// The driver does not say which folder is a program's. Builds on other threads can add to these.
std::vector<Path> FolderBuild::folders_built_since(const FolderLayout::BuildTimes& before,
                                                   cl_program program) const {
  std::vector<Path> folders;
  for (const auto& [folder, time] : files_.layout->build_times(files_.root)) {
    const auto earlier = before.find(folder);
    if (earlier == before.end() || earlier->second != time) folders.push_back(folder);
  }
  if (folders.size() < 2) return folders;
  const std::vector<std::string> kernels = kernel_names(program);
  std::erase_if(folders, [&](const Path& one) { return !files_.layout->may_hold(one, kernels); });
  return folders;
}

// The folder that the driver uses when it is given this bitcode, whose name only a build shows.
// What that build writes there is replaced, so that later starts run the same code as this one.
std::optional<Path> FolderBuild::folder_for_bitcode(ByteView bitcode, const Built& built) const {
  const ProtectedBuild protection(device_, schema::Form::DriverBinary, bitcode.size());
  const FolderLayout::BuildTimes before = files_.layout->build_times(files_.root);
  try {
    load_payload(context_of_program(built.program), {&built.device, 1}, schema::Form::DriverBinary,
                 {&bitcode, 1}, built.binary_options);
  } catch (const Refusal&) {
    return std::nullopt;
  }
  const std::vector<Path> folders = folders_built_since(before, built.program);
  if (folders.size() != 1 || before.contains(folders[0])) return std::nullopt;
  write_cache_file(files_.layout->bitcode_of(folders[0]), bitcode);
  return folders[0];
}

// `files_` may include another program's folder. Its files would only make the entry larger, but
// its bitcode would be the wrong code. So bitcode is the input only if there is one folder, and it
// is new.
Secret FolderBuild::new_entry(const Built& built) {
  const Path folder = files_.folders.begin()->second;
  if (files_.folders.size() == 1 && before_ && !before_->contains(folder)) {
    const Secret bitcode = read_file(files_.layout->bitcode_of(folder), limits::kPayloadSize);
    const auto renamed =
        bitcode.size() <= kLargestBitcodeInput ? folder_for_bitcode(bitcode, built) : std::nullopt;
    if (renamed) {
      files_.folders = {{renamed->lexically_relative(files_.root), folder}};
      return with_files({InputKind::kBitcode, 0, bitcode, {}}, files_.compiled_code());
    }
  }
  return with_files(entry_, files_.compiled_code());
}

void FolderBuild::keep(LocalCache& cache, const Digest& binding, const Built& built,
                       bool as_binary) {
  if (before_) {
    for (const Path& folder : folders_built_since(*before_, built.program)) {
      files_.folders.emplace(folder.lexically_relative(files_.root), folder);
    }
  }
  const bool is_binary = entry_.kind == InputKind::kBinary;
  if (as_binary && !is_binary) {
    cache.store(binding, [&] {
      return write_folder_entry(
          {InputKind::kBinary, 0, program_binary(built.program, built.device), {}});
    });
  } else if (before_ && !is_binary) {
    if (files_.folders.empty()) {
      fail(CLPACK_ERROR_IO,
           "the driver's files are not in clpack's folder, so only prepare stores it");
    }
    cache.store(binding, [&] { return new_entry(built); });
  }
  if (files_.folders.empty()) return;
  if (auto rewriter = cache.rewriter(binding)) cache_later_files(files_, std::move(*rewriter));
}

}  // namespace clpack::sdk
