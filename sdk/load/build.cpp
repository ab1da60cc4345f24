// The steps that call the driver: building the code, and keeping the result.
#include <algorithm>

#include "sdk/base/limits.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/drivers/pocl_layout.hpp"
#include "sdk/load/steps.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace {

// Some drivers "build" what they do not understand, into a program without kernels.
void require_kernels(const LoadTask& task, const Attempt& attempt, const Built& built) {
  std::vector<std::string> names = kernel_names(built.program.get());
  std::ranges::sort(names);
  for (const schema::Kernel* kernel : items(task.pack.index().kernels(*attempt.entry).kernels())) {
    const std::string_view name = view(kernel->name());
    if (built.code.is_one_kernel && name != task.one_kernel->name) continue;
    if (!std::binary_search(names.begin(), names.end(), name)) {
      throw Refusal(concat("the built program lacks the kernel '", name, "'"));
    }
  }
}

// PoCL finds its work done if the code's files are in `root`, its private folder.
Built build_in_pocls_folder(const LoadTask& task, const Path& root, Code code) {
  const auto run = [&] { return build_input(task.context, task.devices.ids, code.input); };
  ProgramFolder::store_any_launches(root);
  ProgramHandle program;
  std::shared_ptr<ProgramFolder> folder;
  if (code.folder.empty()) {
    pocl::LocatedProgram located = pocl::build_and_locate(root, run);
    program = std::move(located.program);
    code.folder = located.folder;
    if (!code.folder.empty()) folder = ProgramFolder::of(root, code.folder);
  } else {
    folder = ProgramFolder::of(root, code.folder);
    folder->put_back(code);
    const std::shared_lock lock(pocl::folder_mutex());
    program = run();
    // Some of PoCL's settings change the name that it gives to bitcode.
    if (pocl::is_bitcode(code.input.bytes) && !pocl::was_built(folder->path())) {
      throw Refusal("the driver did not use the entry's files");
    }
  }
  ProgramFolder::ignore_changes_so_far(root);
  return {std::move(program), std::move(code), std::move(folder)};
}

Built build_protected(const LoadTask& task, Code code) {
  const Device& device = task.devices.identity;
  const ProtectedBuild protection(device, code.input.kind, code.input.bytes.size());
  try {
    if (&vendor_of(device) == &kPocl && !protection.folder().empty()) {
      return build_in_pocls_folder(task, protection.folder(), std::move(code));
    }
    ProgramHandle program = build_input(task.context, task.devices.ids, code.input);
    return {std::move(program), std::move(code)};
  } catch (const std::runtime_error&) {
    protection.check_folder();
    throw;
  }
}

// Asking PoCL for a binary compiles every kernel, which is slow, so the cache stores its bitcode. A
// trial build shows which folder PoCL uses for that. The trial's own bitcode is then overwritten
// with ours, so that every start runs the same code. Gives nothing if either folder is unknown, or
// if PoCL refuses its own bitcode, as it does for program-scope variables.
std::optional<SavedBuild> bitcode_of(const LoadTask& task, const Built& built,
                                     const std::string& options) try {
  if (!built.folder) return std::nullopt;
  Secret bitcode = read_file(built.folder->path() / pocl::kBitcodeFile, limits::kPayloadSize);
  Built trial = build_protected(task, {{{InputKind::kBinary, std::move(bitcode), options}}});
  if (!trial.folder) return std::nullopt;
  write_private_file(trial.folder->path() / pocl::kBitcodeFile, trial.code.input.bytes);
  return std::move(trial.code);
} catch (const Refusal&) {
  return std::nullopt;
}

// The quickest input that gives the same program again.
SavedBuild result_of(const LoadTask& task, const Attempt& attempt, const Built& built) {
  const DriverInput& input = built.code.input;
  const std::string options = replay_of(task, attempt);
  if (input.kind == InputKind::kMachineCode)
    return {{input.kind, Secret(ByteView(input.bytes)), options}};
  if (input.kind == InputKind::kPtx)
    fail(CLPACK_ERROR_IO, "the driver gives no machine code for PTX");
  const bool is_pocl = &vendor_of(task.devices.identity) == &kPocl;
  if (is_pocl && !task.settings.fill_cache) {
    if (auto bitcode = bitcode_of(task, built, options)) return std::move(*bitcode);
    if (task.pack.allows_driver_caches()) {
      fail(CLPACK_ERROR_IO, "PoCL has its own cache, so only prepare stores it");
    }
  }
  Secret binary = program_binary(built.program.get(), task.devices.ids.front());
  Path folder = is_pocl ? pocl::folder_named_in(binary) : Path();
  const InputKind kind = kind_of_binary(binary);
  return {{kind, std::move(binary), options}, {}, std::move(folder)};
}

// Runs `work`, and gives what went wrong in it. The program is built by now, so not even lack of
// memory need fail a load.
template <class Work>
std::optional<std::string> failure_of(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

// The program that a later start would get. Nothing if the driver refuses its own binary, or has
// crashed on it before.
std::optional<Built> reloaded(const LoadTask& task, const Attempt& attempt, Code code) {
  if (LocalCache* cache = task.pack.cache()) {
    const Digest binding = cache_binding(task, *attempt.entry, code.is_one_kernel);
    if (cache->is_blocked(binding)) return std::nullopt;
    code.crash_guard = cache->find(binding).crash_guard;
  }
  OrRefusal<Built> again = build(task, attempt, std::move(code));
  if (auto* built = std::get_if<Built>(&again)) return std::move(*built);
  return std::nullopt;
}

// The driver is asked for its result only if that can be stored or reloaded, since it may be slow.
Built store_and_reload(const LoadTask& task, const Attempt& attempt, Built built) {
  LocalCache* cache = task.pack.cache();
  const bool reloads = vendor_of(task.devices.identity).compiling.reloads_binary &&
                       !is_built(built.code.input.kind) && !task.settings.fill_cache;
  std::optional<SavedBuild> result;
  const auto failure = failure_of([&] {
    if (reloads) result = result_of(task, attempt, built);
    if (cache == nullptr) return;
    cache->store(cache_binding(task, *attempt.entry, built.code.is_one_kernel), [&] {
      if (!result) result = result_of(task, attempt, built);
      result->driver_version = task.devices.identity.driver_version;
      return write_saved_build(*result);
    });
  });
  if (failure && task.settings.fill_cache) {
    fail(CLPACK_ERROR_IO, "the build could not be cached: ", *failure);
  }
  if (reloads && result) {
    failure_of([&] {
      Code code{std::move(*result), built.code.is_one_kernel, built.code.cost};
      if (auto again = reloaded(task, attempt, std::move(code))) built = std::move(*again);
    });
  }
  if (cache != nullptr) {
    built.notes.push_back(failure ? "the build was not cached: " + *failure
                                  : "the build was stored in the cache");
  }
  if (!is_built(built.code.input.kind) && !task.settings.fill_cache) {
    built.notes.emplace_back("the program can hand back what it was built from");
  }
  return built;
}

}  // namespace

OrRefusal<Built> build(const LoadTask& task, const Attempt& attempt, Code code) try {
  const std::shared_ptr<void> crash_guard = std::move(code.crash_guard);
  Built built = build_protected(task, std::move(code));
  require_kernels(task, attempt, built);
  return built;
} catch (const Refusal& refusal) {
  return refusal;
} catch (const OutOfResources& error) {
  // A cached binary may be the cause, and would then fail every start.
  if (attempt.origin != CLPACK_ORIGIN_CACHE) throw;
  return Refusal(error.what());
}

Built keep(const LoadTask& task, const Attempt& attempt, Built built) {
  // `prepare` replaces PoCL's bitcode with a binary, which has code for every kernel.
  const bool wants_binary = task.settings.fill_cache && attempt.origin == CLPACK_ORIGIN_CACHE &&
                            built.folder && pocl::is_bitcode(built.code.input.bytes);
  if (attempt.origin > CLPACK_ORIGIN_CACHE || wants_binary) {
    built = store_and_reload(task, attempt, std::move(built));
  }
  const bool is_native = attempt.origin == CLPACK_ORIGIN_NATIVE;
  const bool may_follow = built.folder && is_built(built.code.input.kind) &&
                          task.pack.cache() != nullptr &&
                          (!is_native || task.settings.allows(CLPACK_ORIGIN_CACHE));
  if (may_follow) {
    const Digest binding = cache_binding(task, *attempt.entry, built.code.is_one_kernel);
    if (auto entry = task.pack.cache()->rewriter(binding)) {
      built.folder->follow(std::move(*entry), is_native);
    }
  }
  return built;
}

}  // namespace clpack::sdk
