#pragma once

#include "sdk/load/report.hpp"
#include "sdk/load/steps.hpp"

namespace clpack::sdk {

// Tells the report what became of each attempt, and words the error if none succeeds.
class AttemptLog {
 public:
  AttemptLog(const LoadTask& task, Report& report);

  // Whether the attempt may go ahead: it fits, its origin is allowed, and the driver will keep it
  // off the disk. If not, the report says why.
  bool admits(const Attempt& attempt);

  void skipped(const Attempt& attempt, const std::string& why);
  void refused(const Attempt& attempt, const Refusal& refusal);
  void add_build_log(std::string_view log);

  // The first of `rest` is chosen, and the others are not needed.
  void chose(std::span<const Attempt> rest, bool is_one_kernel);

  [[noreturn]] void give_up() const;

 private:
  void add(const Attempt& attempt, clpack_outcome outcome, const std::string& reason);

  const LoadTask& task_;
  Report& report_;
  std::string disk_risk_;
  std::string refusals_;
  bool is_callers_fault_ = false;
};

}  // namespace clpack::sdk
