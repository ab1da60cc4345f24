#include "sdk/load/loader.hpp"

#include <algorithm>

#include "sdk/drivers/driver_caches.hpp"
#include "sdk/drivers/tracers.hpp"
#include "sdk/library/recognition.hpp"
#include "sdk/load/attempt_log.hpp"
#include "sdk/load/support_log.hpp"

namespace clpack::sdk {
namespace {

bool same_flags(const schema::Settings& one, const schema::Settings& other) {
  const auto& a = items(one.flags());
  const auto& b = items(other.flags());
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto* left, const auto* right) { return view(left) == view(right); });
}

// As load_on, but it stops before anything is read.
void query_on(const LoadTask& task, Report& report) {
  AttemptLog log(task, report);
  if (!task.pack.allows_tracing()) refuse_tracers(task.devices.identity);
  const std::vector<Attempt> attempts = candidates(task);
  for (auto attempt = attempts.begin(); attempt != attempts.end(); ++attempt) {
    if (const auto objection = objection_to(task, *attempt)) {
      log.skipped(*attempt, *objection);
      continue;
    }
    if (attempt->origin != CLPACK_ORIGIN_CACHE ||
        task.pack.cache()->contains(cache_binding(task, *attempt->entry, false))) {
      return log.chose({attempt, attempts.end()}, false);
    }
    log.skipped(*attempt, "it is not in the cache");
  }
  log.give_up();
}

}  // namespace

Loaded load_on(const LoadTask& task, Report& report) {
  AttemptLog log(task, report);
  if (!task.pack.allows_tracing()) refuse_tracers(task.devices.identity);
  const std::vector<Attempt> attempts = candidates(task);
  for (auto next = attempts.begin(); next != attempts.end(); ++next) {
    const Attempt& attempt = *next;
    if (const auto objection = objection_to(task, attempt)) {
      log.skipped(attempt, *objection);
      continue;
    }
    OrRefusal<Code> stored = read(task, attempt);
    if (const auto* miss = std::get_if<Refusal>(&stored)) {
      log.skipped(attempt, miss->what());
      continue;
    }
    OrRefusal<Code> input = prepare(task, attempt, std::get<Code>(std::move(stored)));
    if (const auto* refusal = std::get_if<Refusal>(&input)) {
      log.refused(attempt, *refusal);
      continue;
    }
    OrRefusal<Built> result = build(task, attempt, std::get<Code>(std::move(input)));
    if (const auto* refusal = std::get_if<Refusal>(&result)) {
      if (attempt.origin == CLPACK_ORIGIN_CACHE) {
        task.pack.cache()->drop(cache_binding(task, *attempt.entry, attempt.is_one_kernel));
      }
      log.refused(attempt, *refusal);
      continue;
    }

    auto& built = std::get<Built>(result);
    log.chose({next, attempts.end()}, built.code.is_one_kernel);
    log.add_build_logs_of(built.program.get());
    Loaded loaded{keep(task, attempt, std::move(built)), attempt};
    for (const std::string& note : loaded.notes) report.add_note(note);
    return loaded;
  }
  log.give_up();
}

// identify() also finds the driver's dispatch table. If a context exists, the driver has read its
// variables, so the user's values can be restored.
Loader::Loader(const Pack& pack, cl_context context, DeviceList devices,
               const LoadSettings& settings)
    : pack_(pack), context_(context), settings_(settings) {
  for (size_t position = 0; position < devices.size(); ++position) {
    Device identity = identify(devices[position]);
    if (context != nullptr) restore_user_environment(identity);
    auto group = std::ranges::find(groups_, identity, &DeviceGroup::identity);
    if (group == groups_.end()) group = groups_.insert(group, {std::move(identity), {}, {}});
    group->ids.push_back(devices[position]);
    group->positions.push_back(position);
  }
}

ProgramHandle Loader::load_program(std::string_view name, std::string_view options,
                                   Report& report) const {
  const Request request = resolve_request(pack_.index(), name, options);
  if (request.program->library() == nullptr) return load_request(request, nullptr, report);
  const std::string text = library::stand_in_of(*request.program);
  const library::CallerObject alone{text, options};
  return build_caller(library::read_caller(pack_.index(), {&alone, 1}), report);
}

ProgramHandle Loader::build_caller(library::Caller caller, Report& report) const {
  const CallerRequest request(pack_.index(), std::move(caller));
  ProgramHandle program = load_request(request.libraries.at(0), &request, report);
  report.forget_kernels();
  return program;
}

ProgramHandle Loader::load_request(const Request& request, const CallerRequest* caller,
                                   Report& report) const {
  std::vector<Loaded> parts;
  WatchedProgram watched{&pack_};
  for (const DeviceGroup& group : groups_) {
    LoadTask task = task_for(request, group);
    task.caller = caller;
    const Loaded& part = parts.emplace_back(load_on(task, report));
    if (part.folder) watched.folders.push_back(part.folder);
    if (!settings_.serves_kernels || caller != nullptr) continue;
    for (cl_device_id device : group.ids) {
      watched.uses.emplace_back(key_of(request, context_, device), part.attempt);
    }
  }
  ProgramHandle program =
      parts.size() == 1
          ? std::move(parts[0].program)
          : join_groups(parts,
                        replay_of({pack_, request, context_, groups_[0], settings_, {}, caller},
                                  parts[0].attempt));
  watch_program(program.get(), std::move(watched));
  return program;
}

// Unlike devices have each been loaded alone. A program for all of them is made from their
// binaries.
ProgramHandle Loader::join_groups(const std::vector<Loaded>& parts,
                                  const std::string& options) const {
  const schema::Settings& settings = pack_.index().settings(*parts[0].attempt.entry);
  std::map<size_t, std::pair<cl_device_id, ByteView>> by_position;
  std::vector<Secret> asked_for(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!same_flags(pack_.index().settings(*parts[i].attempt.entry), settings)) {
      fail(CLPACK_ERROR_OPTIONS_MISMATCH,
           "these devices' targets were packed with different flags, and a program has one set: "
           "load for each device separately");
    }
    const DriverInput& input = parts[i].code.input;
    const bool is_binary =
        input.kind == InputKind::kMachineCode || input.kind == InputKind::kBinary;
    const DeviceGroup& group = groups_[i];
    if (!is_binary) asked_for[i] = program_binary(parts[i].program.get(), group.ids[0]);
    for (size_t j = 0; j < group.ids.size(); ++j) {
      by_position[group.positions[j]] = {group.ids[j], is_binary ? input.bytes : asked_for[i]};
    }
  }
  std::vector<cl_device_id> devices;
  std::vector<ByteView> binaries;
  for (const auto& [position, part] : by_position) {
    devices.push_back(part.first);
    binaries.push_back(part.second);
  }
  return join_binaries(context_, devices, binaries, options);
}

void Loader::log_load(std::string_view name, std::string_view options, const Report& report,
                      const Failure* failure) const noexcept try {
  if (!is_logging()) return;
  // The report's heading has options that the log leaves out, and a message's later lines may be
  // from a compiler.
  const size_t body = report.text().find("\n  ", name.size() + options.size());
  std::string_view message = failure != nullptr ? failure->what() : "";
  const std::string text =
      concat(body != std::string::npos ? report.text().substr(body) : "", take_line(message));
  LogEntry entry{
      failure != nullptr ? failure->status() : CLPACK_OK, text, {}, &pack_.reader(), name, options};
  for (const DeviceGroup& group : groups_) entry.devices.push_back(group.identity);
  write_log(entry);
} catch (...) {  // NOLINT(bugprone-empty-catch): the entry is lost, and the load goes on.
}

void Loader::query(std::string_view name, std::string_view options, Report& report) const {
  const Request request = resolve_request(pack_.index(), name, options);
  for (const DeviceGroup& group : groups_) query_on(task_for(request, group), report);
}

ProgramHandle join_binaries(cl_context context, DeviceList devices,
                            std::span<const ByteView> binaries, const std::string& options) try {
  const ProtectedBuild protection(identify(devices[0]), InputKind::kBinary, binaries[0].size());
  return build_binaries(context, devices, binaries, options);
} catch (const Refusal& refusal) {
  fail(CLPACK_ERROR_NO_CANDIDATE, "the devices' builds cannot be joined: ", refusal.what());
}

}  // namespace clpack::sdk
