// From a manifest to the list of things to compile or import.
#pragma once

#include <deque>

#include "packer/plan/program_plan.hpp"
#include "packer/support/tools.hpp"

namespace clpack::packer {

// Any define's value can be the header's name in an `#include MACRO`.
Strings all_define_values(const Manifest& manifest, const ProgramSettings& program);

class Plan {
 public:
  // `only_targets` is --target: empty for the manifest's own. The manifest must outlive the plan.
  Plan(const Manifest& manifest, const Strings& only_targets);

  const Manifest& manifest() const { return manifest_; }
  const Tools& tools() const { return tools_; }
  const std::deque<ProgramPlan>& programs() const { return programs_; }
  const Strings& warnings() const { return warnings_; }

  // The manifest, and every source, header and imported binary.
  std::vector<Path> files() const;

 private:
  TargetPlan& target(const std::string& name);
  void add_task(ProgramPlan& program, Task task);
  const std::vector<PlannedToolchain>& compilers(const std::string& name);
  void add_imports(ProgramPlan& program);
  void add_compiles(ProgramPlan& program);

  const Manifest& manifest_;
  Tools tools_;
  InputFiles inputs_;
  std::map<std::string, TargetPlan> targets_;
  std::deque<ProgramPlan> programs_;
  uint64_t task_count_ = 0;
  Strings warnings_;
};

}  // namespace clpack::packer
