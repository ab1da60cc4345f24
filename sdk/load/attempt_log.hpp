#pragma once

#include "sdk/load/report.hpp"
#include "sdk/load/steps.hpp"

namespace clpack::sdk {

// Tells the report what became of each attempt, and words the error if none succeeds.
class AttemptLog {
 public:
  AttemptLog(const LoadTask& task, Report& report);

  void skipped(const Attempt& attempt, const std::string& why);
  void skipped(const Attempt& attempt, const Objection& objection);
  void refused(const Attempt& attempt, const Refusal& refusal);
  void add_build_logs_of(cl_program program);

  // The first of `rest` is chosen, and the others are not needed.
  void chose(std::span<const Attempt> rest, bool is_one_kernel);

  [[noreturn]] void give_up() const;

 private:
  void add(const Attempt& attempt, clpack_outcome outcome, const std::string& reason);
  void add_build_log(std::string_view log);

  const LoadTask& task_;
  Report& report_;
  std::string disk_risk_;
  std::string refusals_;
  bool is_callers_fault_ = false;
};

}  // namespace clpack::sdk
