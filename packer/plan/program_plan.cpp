#include "packer/plan/program_plan.hpp"

#include "packer/model/objects.hpp"
#include "sdk/select/constants.hpp"

namespace clpack::packer {

sdk::NamedOptions ProgramPlan::passed_options(const Task& task) const {
  sdk::NamedOptions passed = overridden(
      overridden(settings->compile.passed, task.variant->options()), task.target->compile.passed);
  erase_equal_options(passed, settings->compile.implied);
  return passed;
}

sdk::NamedOptions ProgramPlan::implied_options(const Task& task) const {
  return overridden(settings->compile.implied, task.target->compile.implied);
}

Job ProgramPlan::job(const Task& task) const {
  sdk::Options options = split_options(overridden(implied_options(task), passed_options(task)));
  Job job;
  job.program = settings->name;
  job.defines = std::move(options.defines);
  job.undefined = std::move(options.undefined);
  job.flags = std::move(options.flags);
  take_object_options(job, settings->objects.size());
  if (task.is_reference) {
    // A reference is compiled to SPIR-V, which takes no flag of the target's vendor.
    std::erase_if(job.flags, [](const std::string& flag) { return !flag.starts_with("-cl-std="); });
  }
  for (const auto& constant : constants) job.constants.push_back(constant.constant);
  job.constant_bits = task.constant_bits;
  job.extensions = task.target->compile.extensions;
  if (!job.extensions) job.extensions = settings->compile.extensions;
  job.local_sizes = settings->local_sizes;
  job.argument_info = settings->argument_info;
  return job;
}

std::string ProgramPlan::describe(const Task& task) const {
  sdk::Defines built_in;
  for (size_t i = 0; task.constant_bits && i < task.constant_bits->size(); ++i) {
    const schema::ConstantT& constant = constants[i].constant;
    built_in[constant.name] = sdk::format_constant(constant.type, (*task.constant_bits)[i]);
  }
  const std::string options =
      sdk::format_options(overridden(task.variant->options(), name_defines(built_in)));
  std::string target = task.binary != nullptr
                           ? fmt::format("{} (from {})", task.target->name, task.binary->file)
                           : task.compiler->toolchain->description();
  if (task.is_reference) target += " (to check the imported binary against)";
  return fmt::format("{} '{}'{}, target {}", settings->is_library ? "library" : "program",
                     settings->name, options.empty() ? "" : fmt::format(" ({})", options), target);
}

}  // namespace clpack::packer
