// The steps up to the driver's input. build.cpp has the two that call the driver.
#include "sdk/load/steps.hpp"

#include <algorithm>

#include "sdk/drivers/driver_caches.hpp"
#include "sdk/drivers/pocl_layout.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/load/callers.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/select/specialize.hpp"
#include "sdk/spirv/one_kernel.hpp"

namespace clpack::sdk {
namespace {

// A build's time is about in proportion to its module's size, plus this much for starting it.
constexpr size_t kBytesPerBuild = 8 << 10;

// Once single kernels have cost this part of the whole program, the whole is built, and serves all
// the rest. So loading every kernel costs little more than loading the program.
constexpr size_t kWholeToSingleKernels = 4;

bool compiles_in_memory(const Device& device, InputKind kind) {
  const Compiling& compiling = vendor_of(device).compiling;
  return compiling.compiles_in_memory != nullptr && compiling.compiles_in_memory(kind);
}

// Machine code serves the driver that made it and later ones, as a native payload does.
bool suits_driver(const SavedBuild& saved, const Device& device) {
  return saved.input.kind == InputKind::kMachineCode
             ? version_at_least(device.driver_version, saved.driver_version)
             : device.driver_version == saved.driver_version;
}

OrRefusal<Code> read_from_cache(const LoadTask& task, const Attempt& attempt) {
  LocalCache::Lookup found =
      task.pack.cache()->find(cache_binding(task, *attempt.entry, attempt.is_one_kernel));
  std::optional<SavedBuild> saved = read_saved_build(found.binary);
  if (!saved) return Refusal(found.problem.value_or("it is not in the cache"));
  if (!suits_driver(*saved, task.devices.identity)) {
    return Refusal(concat("the entry is for driver ", saved->driver_version));
  }
  saved->input.options = replay_of(task, attempt);
  return Code{std::move(*saved), attempt.is_one_kernel, 0, std::move(found.crash_guard)};
}

// A native binary of PoCL's has a cache entry too, with the launches that the packer did not
// foresee.
void add_cached_launches(const LoadTask& task, const Attempt& attempt, Code& code) {
  code.folder = pocl::folder_named_in(code.input.bytes);
  if (task.pack.cache() == nullptr || !task.settings.allows(CLPACK_ORIGIN_CACHE)) return;
  const Secret entry = task.pack.cache()->peek(cache_binding(task, *attempt.entry, false));
  if (auto saved = read_saved_build(entry)) code.files = std::move(saved->files);
}

void cut_if_worthwhile(const OneKernel& wanted, Code& code) {
  std::optional<Secret> cut = spirv::cut_to_kernel(code.input.bytes, wanted.name);
  if (!cut) return;
  const size_t cost = cut->size() + kBytesPerBuild;
  const size_t budget = (code.input.bytes.size() + kBytesPerBuild) / kWholeToSingleKernels;
  if (wanted.cost_so_far > 0 && wanted.cost_so_far + cost > budget) return;
  code.input.bytes = std::move(*cut);
  code.is_one_kernel = true;
  code.cost = cost;
}

}  // namespace

std::vector<Attempt> candidates(const LoadTask& task) {
  std::vector<Attempt> attempts;
  std::set<const schema::Entry*> cached;
  for (Candidate& one : rank_candidates(task.pack.index(), task.request, task.devices.identity)) {
    if (task.caller != nullptr && one.origin == CLPACK_ORIGIN_SPIRV && !one.mismatch) continue;
    const bool may_be_cached =
        task.pack.cache() != nullptr && !one.mismatch && one.origin != CLPACK_ORIGIN_NATIVE;
    if (may_be_cached && cached.insert(one.entry).second) {
      attempts.push_back({{one.entry, CLPACK_ORIGIN_CACHE, {}}});
      if (task.one_kernel) attempts.push_back({{one.entry, CLPACK_ORIGIN_CACHE, {}}, true});
    }
    attempts.push_back({std::move(one)});
  }
  std::ranges::stable_sort(attempts, {}, [](const Attempt& attempt) {
    return attempt.mismatch ? CLPACK_ORIGIN_NONE : attempt.origin;
  });
  return attempts;
}

std::string replay_of(const LoadTask& task, const Attempt& attempt) {
  if (task.caller != nullptr) return join(task.caller->caller.flags, " ");
  return std::string(view(task.pack.index().settings(*attempt.entry).replay()));
}

std::optional<Objection> objection_to(const LoadTask& task, const Attempt& attempt) {
  if (attempt.mismatch) return Objection{*attempt.mismatch};
  if (!task.settings.allows(attempt.origin)) {
    return Objection{"the application does not allow this origin"};
  }
  if (task.pack.allows_driver_caches()) return std::nullopt;
  const auto risk = driver_cache_risk(task.devices.identity, expected_input(task, attempt));
  return risk ? std::optional(Objection{*risk, true}) : std::nullopt;
}

InputKind expected_input(const LoadTask& task, const Attempt& attempt) {
  const InputKind packed = input_kind_of(task.pack.index().target(*attempt.entry).form());
  const bool is_cached = attempt.origin == CLPACK_ORIGIN_CACHE;
  const bool as_text =
      attempt.origin == CLPACK_ORIGIN_TRANSLATED || (is_cached && packed == InputKind::kSpirv);
  const InputKind kind = as_text ? InputKind::kText : packed;
  if (compiles_in_memory(task.devices.identity, kind)) return InputKind::kMachineCode;
  return is_cached ? InputKind::kBinary : kind;
}

OrRefusal<Code> read(const LoadTask& task, const Attempt& attempt) {
  if (attempt.origin == CLPACK_ORIGIN_CACHE) return read_from_cache(task, attempt);
  const InputKind kind = input_kind_of(task.pack.index().target(*attempt.entry).form());
  Code code{
      {{kind, task.pack.reader().read_payload(attempt.entry->blob()), replay_of(task, attempt)}}};
  if (kind == InputKind::kBinary && &vendor_of(task.devices.identity) == &kPocl) {
    add_cached_launches(task, attempt, code);
  }
  return code;
}

OrRefusal<Code> prepare(const LoadTask& task, const Attempt& attempt, Code code) try {
  DriverInput& input = code.input;
  if (is_built(input.kind)) return code;
  const schema::Target& target = task.pack.index().target(*attempt.entry);
  const Device& device = task.devices.identity;
  specialize(input.bytes, target.form(), *attempt.entry, task.request);
  if (input.kind == InputKind::kSpirv && task.one_kernel) cut_if_worthwhile(*task.one_kernel, code);

  if (task.caller != nullptr) {
    input = caller_input(task, attempt, input.bytes);
  } else if (attempt.origin == CLPACK_ORIGIN_TRANSLATED) {
    std::vector<std::string_view> needs;
    for (const auto* need : items(target.needs())) needs.push_back(view(need));
    input = text_input(input.bytes, input.options, needs, device);
  } else if (input.kind == InputKind::kSpirv) {
    input = spirv_input(std::move(input.bytes), input.options, device);
  }
  if (compiles_in_memory(device, input.kind)) {
    input = {InputKind::kMachineCode, vendor_of(device).compiling.compile(input, device),
             replay_of(task, attempt)};
  }
  return code;
} catch (const Refusal& refusal) {
  return refusal;
}

// The pack, its release and the program's name are left out, so an unchanged program keeps its
// entry. So is the driver of a GPU that we know, whose machine code outlasts an update.
Digest cache_binding(const LoadTask& task, const schema::Entry& entry, bool is_one_kernel) {
  const Device& device = task.devices.identity;
  FieldHash hash("clpack/1 cache binding");
  hash.add(CLPACK_VERSION);  // which decides what the driver is given
  hash.add(task.pack.index().payload_digest(entry.blob()));
  hash.add(view(task.pack.index().settings(entry).replay()));
  hash.add(uint64_t{task.request.constants.size()});
  for (const uint64_t bits : task.request.constants) hash.add(bits);
  hash.add(is_one_kernel ? task.one_kernel->name : "");
  if (task.caller != nullptr) bind_caller(task, hash);
  hash.add(vendor_of(device).name).add(device.architecture).add(uint64_t{device.address_bits});
  if (const auto prefix = vendor_of(device).compiling.option_variables; !prefix.empty()) {
    for (const std::string& variable : environment_entries()) {
      if (variable.starts_with(prefix)) hash.add(variable);
    }
  }
  if (!device.architecture.empty()) return hash.finish();
  hash.add(device.platform).add(device.platform_version).add(device.name).add(device.vendor);
  hash.add(device.version).add(device.driver_version).add(device.host_cpu);
  return hash.add(join(device.features, " ")).finish();
}

}  // namespace clpack::sdk
