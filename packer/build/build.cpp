#include "packer/build/build.hpp"

#include <algorithm>
#include <set>

#include "packer/build/import_checks.hpp"
#include "packer/build/program_builder.hpp"
#include "packer/build/read_names.hpp"
#include "packer/model/flags.hpp"
#include "packer/plan/description.hpp"
#include "sdk/base/parallel.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

struct ProgramWork {
  ProgramWork(const ProgramPlan& program, const Tools& tools)
      : plan(program),
        builder(program, tools),
        entries(program.tasks.size()),
        notes(program.tasks.size()),
        source_errors(program.tasks.size()),
        errors(program.tasks.size()) {}

  const ProgramPlan& plan;
  ProgramBuilder builder;
  std::vector<std::vector<EntryDraft>> entries;  // of each task, as are the next three
  std::vector<Strings> notes;
  std::vector<Strings> source_errors;  // which only leave devices out
  std::vector<std::optional<std::string>> errors;
  NamesRead read;
  std::atomic<size_t> finished = 0;
};

class PlanRunner {
 public:
  PlanRunner(const Plan& plan, const BuildSettings& settings, const ScratchFolder& spool)
      : plan_(plan), settings_(settings), spool_(spool) {
    for (const ProgramPlan& program : plan.programs()) {
      ProgramWork& work = programs_.emplace_back(program, plan.tools());
      for (size_t i = 0; i < program.tasks.size(); ++i) queue_.emplace_back(&work, i);
    }
    // The largest sources go first, so that one long compilation does not run alone at the end. A
    // program's tasks stay together, so that few sources are in memory at once.
    std::ranges::stable_sort(queue_, std::greater(),
                             [](const auto& item) { return item.first->plan.inputs.size; });
  }

  BuildResult run() && {
    sdk::parallel_for(queue_.size(), settings_.threads, [this](size_t position) {
      const auto [work, task] = queue_[position];
      try {
        run_task(*work, task);
      } catch (const std::runtime_error& error) {
        work->errors[task] = error.what();
      }
      if (++work->finished == work->entries.size()) work->builder.release();
    });
    for (ProgramWork& work : programs_) fail_for_source_errors(work);
    fail_if_any_task_did();
    result_.contents.label = plan_.manifest().label;
    for (ProgramWork& work : programs_) result_.contents.programs.push_back(gather(work));
    return std::move(result_);
  }

 private:
  void run_task(ProgramWork& work, size_t position) {
    const Task& task = work.plan.tasks[position];
    const auto key = settings_.cache != nullptr ? work.builder.cache_key(task) : std::nullopt;
    std::optional<TaskResult> result;
    if (key) result = settings_.cache->find(*key);
    size_t* counter = &result_.reused;
    if (!result) {
      counter = task.binary != nullptr ? &result_.imported : &result_.compiled;
      report(work.plan.describe(task));
      result = work.builder.make(task);
      if (settings_.cache != nullptr) settings_.cache->note_growth();
      if (key) settings_.cache->store(*key, *result);
    }
    for (HashedPayload& payload : result->payloads) {
      work.entries[position].push_back(draft(work.plan, task, std::move(payload)));
    }
    work.notes[position] = std::move(result->notes);
    work.source_errors[position] = std::move(result->errors);
    const std::lock_guard lock(mutex_);
    work.read.merge(std::move(result->read));
    ++*counter;
  }

  static std::set<const VariantPlan*> served_variants(const ProgramWork& work) {
    std::set<const VariantPlan*> served;
    for (size_t i = 0; i < work.entries.size(); ++i) {
      if (!work.entries[i].empty()) served.insert(work.plan.tasks[i].variant);
    }
    return served;
  }

  // An error in the source only leaves devices out, as long as some device gets the variant.
  void fail_for_source_errors(ProgramWork& work) const {
    const std::set<const VariantPlan*> served = served_variants(work);
    for (size_t i = 0; i < work.entries.size(); ++i) {
      const Task& task = work.plan.tasks[i];
      const bool is_fatal = settings_.strict || !served.contains(task.variant) ||
                            (task.is_reference && work.entries[i].empty());
      if (is_fatal && !work.source_errors[i].empty()) {
        work.errors[i] = sdk::join(work.source_errors[i], "\n");
      }
    }
  }

  // Reports a few distinct errors for each program, since one fault often fails all of its tasks.
  void fail_if_any_task_did() const {
    constexpr size_t kMostForOneProgram = 3;
    Strings messages;
    for (const ProgramWork& work : programs_) {
      std::set<std::string_view> seen;
      for (size_t i = 0; i < work.errors.size() && seen.size() < kMostForOneProgram; ++i) {
        const std::optional<std::string>& error = work.errors[i];
        if (!error || !seen.insert(*error).second) continue;
        messages.push_back(fmt::format("{}: {}", work.plan.describe(work.plan.tasks[i]), *error));
      }
      if (seen.empty()) add_unserved_variant(work, messages);
    }
    if (!messages.empty()) throw Error(sdk::join(messages, "\n\n"));
  }

  // Devices may be left out, but a variant that every target leaves out is a mistake.
  static void add_unserved_variant(const ProgramWork& work, Strings& messages) {
    const std::set<const VariantPlan*> served = served_variants(work);
    for (size_t i = 0; i < work.entries.size(); ++i) {
      if (served.contains(work.plan.tasks[i].variant)) continue;
      messages.push_back(fmt::format("{}: no target has the variant, and {}",
                                     work.plan.describe(work.plan.tasks[i]),
                                     sdk::join(work.notes[i], "; ")));
      return;
    }
  }

  void report(const std::string& what) {
    if (!settings_.progress) return;
    const std::lock_guard lock(mutex_);
    settings_.progress(result_.compiled + result_.imported + result_.reused, queue_.size(), what);
  }

  EntryDraft draft(const ProgramPlan& program, const Task& task, HashedPayload hashed) {
    Payload& payload = hashed.payload;
    const TargetPlan& target = *task.target;
    EntryDraft entry{std::move(payload.target),
                     describe_settings(program, task),
                     std::move(payload.kernels),
                     task.constant_bits.value_or(std::vector<uint64_t>()),
                     std::move(payload.patches),
                     {spool_ / sdk::to_hex(hashed.digest), hashed.digest, payload.bytes.size()}};
    // The driver's default language changed the code, so a load with -cl-std=CL1.2 must not get it.
    if (!has_language_flag(entry.settings.flags) &&
        payload.replay.starts_with(language_flag(300))) {
      entry.settings.flags.push_back(language_flag(300));
    }
    entry.settings.replay = std::move(payload.replay);
    entry.target.unaudited = target.allow_names;
    if (!sdk::version_at_least(entry.target.min_driver, target.min_driver)) {
      entry.target.min_driver = target.min_driver;
    }
    if (is_new(hashed.digest)) write_scratch(entry.payload.path, payload.bytes);
    return entry;
  }

  bool is_new(const Digest& digest) {
    const std::lock_guard lock(mutex_);
    return spooled_.insert(digest).second;
  }

  ProgramDraft gather(ProgramWork& work) {
    check_imports(work.plan, work.entries);
    ProgramDraft program{describe_program(plan_.manifest(), work.plan), {}};
    describe_names_read(work.plan, std::move(work.read), program.description);
    for (size_t i = 0; i < work.entries.size(); ++i) {
      const Task& task = work.plan.tasks[i];
      if (task.is_reference) continue;
      const std::string options = sdk::format_options(work.plan.passed_options(task));
      const auto note = [&](const std::string& text) {
        return Note{task.compiler->toolchain->description(), work.plan.settings->name, options,
                    text};
      };
      std::ranges::transform(work.notes[i], std::back_inserter(result_.notes), note);
      std::ranges::transform(work.source_errors[i], std::back_inserter(result_.errors), note);
      std::ranges::move(std::exchange(work.entries[i], {}),
                        std::back_inserter(program.variants[options]));
    }
    return program;
  }

  const Plan& plan_;
  const BuildSettings& settings_;
  const ScratchFolder& spool_;
  std::deque<ProgramWork> programs_;
  std::vector<std::pair<ProgramWork*, size_t>> queue_;

  std::mutex mutex_;
  std::set<Digest> spooled_;
  BuildResult result_;
};

}  // namespace

BuildResult build_plan(const Plan& plan, const BuildSettings& settings,
                       const ScratchFolder& spool) {
  return PlanRunner(plan, settings, spool).run();
}

}  // namespace clpack::packer
