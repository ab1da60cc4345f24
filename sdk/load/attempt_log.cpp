#include "sdk/load/attempt_log.hpp"

#include "sdk/drivers/driver_caches.hpp"
#include "sdk/library/build_log.hpp"
#include "sdk/select/identity.hpp"

namespace clpack::sdk {

AttemptLog::AttemptLog(const LoadTask& task, Report& report) : task_(task), report_(report) {
  for (const size_t position : task.devices.positions) {
    report.add_note(concat("device ", position, " is ", describe(task.devices.identity)));
  }
}

void AttemptLog::add(const Attempt& attempt, clpack_outcome outcome, const std::string& reason) {
  for (const size_t position : task_.devices.positions) {
    report_.add(position, *attempt.entry, attempt.origin, outcome, reason);
  }
}

void AttemptLog::skipped(const Attempt& attempt, const Objection& objection) {
  if (objection.is_disk_risk) disk_risk_ = objection.reason;
  skipped(attempt, objection.reason);
}

void AttemptLog::skipped(const Attempt& attempt, const std::string& why) {
  add(attempt, CLPACK_OUTCOME_SKIPPED, why);
}

void AttemptLog::refused(const Attempt& attempt, const Refusal& refusal) {
  const bool was_cached = attempt.origin == CLPACK_ORIGIN_CACHE;
  add(attempt, CLPACK_OUTCOME_FAILED,
      concat(refusal.what(), was_cached ? "; the entry was dropped" : ""));
  add_build_log(refusal.build_log);
  is_callers_fault_ = task_.caller != nullptr && !was_cached;
  refusals_ +=
      concat(" The driver refused ", origin_name(attempt.origin), ": ", refusal.what(), ".");
}

// A caller's author needs the log, so it is always kept, but without the libraries' lines.
void AttemptLog::add_build_log(std::string_view log) {
  if (task_.caller != nullptr) return report_.add_build_log(library::callers_log(log));
  if (task_.settings.keep_build_log) report_.add_build_log(log);
}

void AttemptLog::add_build_logs_of(cl_program program) {
  if (task_.caller == nullptr && !task_.settings.keep_build_log) return;
  for (cl_device_id device : task_.devices.ids) add_build_log(build_log(program, device));
}

void AttemptLog::chose(std::span<const Attempt> rest, bool is_one_kernel) {
  add(rest.front(), CLPACK_OUTCOME_CHOSEN, is_one_kernel ? "for this kernel alone" : "");
  for (const Attempt& later : rest.subspan(1)) skipped(later, "it is not needed");
  const auto gap =
      driver_cache_warning(task_.devices.identity, expected_input(task_, rest.front()));
  if (gap) report_.add_note(*gap);
}

void AttemptLog::give_up() const {
  if (is_callers_fault_)
    fail(CLPACK_ERROR_BUILD, "the text does not compile; see the build log.", refusals_);
  if (!disk_risk_.empty()) fail(CLPACK_ERROR_DRIVER_CACHE, disk_risk_);
  fail(CLPACK_ERROR_NO_CANDIDATE,
       explain_no_candidate(task_.pack.index(), task_.request, task_.devices.identity), refusals_,
       task_.settings.origins != 0 ? " The application allows only some origins." : "");
}

}  // namespace clpack::sdk
