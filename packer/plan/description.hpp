// What the index says of a program and its entries, from the plan alone.
#pragma once

#include "packer/plan/plan.hpp"

namespace clpack::packer {

// All but its variants. The recipe is the same on every machine that has the same sources and
// settings, whatever its folders, line ends and targets.
schema::ProgramT describe_program(const Manifest& manifest, const ProgramPlan& program);

// All but `replay`.
schema::SettingsT describe_settings(const ProgramPlan& program, const TargetPlan& target);

// Everything in a job but its sources.
Digest job_digest(const Job& job);

}  // namespace clpack::packer
