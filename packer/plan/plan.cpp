#include "packer/plan/plan.hpp"

#include <algorithm>
#include <set>

#include "packer/plan/constant_defaults.hpp"
#include "packer/plan/description.hpp"
#include "packer/plan/target_rules.hpp"
#include "packer/plan/variants.hpp"
#include "packer/targets/kinds.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

void check_entry_count(uint64_t count, const ProgramSettings& program) {
  if (count <= sdk::limits::kEntries) return;
  fail(
      "{}: with program '{}', the variants, targets and prebuild values multiply past the limit of "
      "{} entries in a pack",
      program.place, program.name, sdk::limits::kEntries);
}

void check_double_constants(const ProgramPlan& program, const sdk::NamedOptions& options) {
  if (!options.contains("-cl-single-precision-constant")) return;
  for (const auto& [constant, prebuilt] : program.constants) {
    if (constant.type != schema::ConstantType::Double) continue;
    fail("{}: with -cl-single-precision-constant, a value of {} is a float: declare it as one",
         program.settings->place, constant.name);
  }
}

// What a payload is for. An imported binary replaces the compiled payload with the same Slot.
using Slot = std::tuple<const VariantPlan*, const TargetPlan*, ConstantBits>;

Slot slot_of(const Task& task) { return {task.variant, task.target, task.constant_bits}; }

}  // namespace

Strings all_define_values(const Manifest& manifest, const ProgramSettings& program) {
  Strings values;
  const auto add = [&](const sdk::NamedOptions& options) {
    for (const auto& [name, value] : split_options(options).defines) values.push_back(value);
  };
  add(program.compile.passed);
  add(program.compile.implied);
  for (const TargetRule& rule : manifest.rules) {
    add(rule.compile.passed);
    add(rule.compile.implied);
  }
  for (const VariantSettings& variant : program.listed_variants) add(variant.options);
  for (const auto& [name, axis] : program.axes)
    values.insert(values.end(), axis.begin(), axis.end());
  return values;
}

Plan::Plan(const Manifest& manifest, const Strings& only_targets)
    : manifest_(manifest), tools_(manifest.tools), inputs_(manifest.root()) {
  const bool exclusive = !only_targets.empty();
  const Strings& pack_targets = exclusive ? only_targets : manifest.targets;
  uint64_t entries = 0;
  for (const ProgramSettings& settings : manifest.programs) {
    entries += count_entries(settings, pack_targets, exclusive);
    check_entry_count(entries, settings);
    check_target_rules(manifest.rules, settings);
  }

  // Tools are looked for only after this loop, so that a fault in the manifest is reported first.
  for (const ProgramSettings& settings : manifest.programs) {
    ProgramPlan& program = programs_.emplace_back();
    program.settings = &settings;
    program.variants = expand_variants(settings, pack_targets, exclusive);
    program.inputs = inputs_.program(settings, all_define_values(manifest, settings));
    if (!settings.constants.empty()) {
      program.constants = resolve_constants(settings, program.inputs.load());
    }
    add_imports(program);
    program.recipe = program_recipe(manifest, program);
  }
  for (ProgramPlan& program : programs_) {
    add_compiles(program);
    if (program.tasks.empty()) {
      warnings_.push_back(fmt::format("program '{}' is for none of the targets {}",
                                      program.settings->name, sdk::join(pack_targets, ", ")));
    }
  }
  if (std::ranges::all_of(programs_, [](const auto& program) { return program.tasks.empty(); })) {
    fail("no program is for the targets {}", sdk::join(pack_targets, ", "));
  }

  for (const TargetRule& rule : manifest.rules) {
    const auto used = [&](const auto& named) { return target_matches(rule.pattern, named.first); };
    if (exclusive || std::ranges::any_of(targets_, used)) continue;
    warnings_.push_back(fmt::format("{}: '{}' matches no target", rule.place, rule.pattern));
  }
}

TargetPlan& Plan::target(const std::string& name) {
  const auto [entry, added] = targets_.try_emplace(name);
  TargetPlan& target = entry->second;
  if (!added) return target;
  target.name = name;
  for (const TargetRule& rule : manifest_.rules) {
    if (!target_matches(rule.pattern, name)) continue;
    target.compile.override_with(rule.compile);
    if (!rule.min_driver.empty()) target.min_driver = rule.min_driver;
    target.allow_names = rule.allow_names.value_or(target.allow_names);
  }
  return target;
}

const std::vector<PlannedToolchain>& Plan::compilers(const std::string& name) {
  std::vector<PlannedToolchain>& compilers = target(name).compilers;
  if (!compilers.empty()) return compilers;
  try {
    const Target parsed(name);
    for (auto& toolchain : kind_of(parsed).toolchains(parsed, tools_)) {
      std::string fingerprint = toolchain->fingerprint();
      compilers.push_back({std::move(toolchain), std::move(fingerprint)});
    }
  } catch (const Error& error) {
    fail("target {}: {}", name, error.what());
  }
  return compilers;
}

void Plan::add_task(ProgramPlan& program, Task task) {
  check_entry_count(++task_count_, *program.settings);
  const sdk::NamedOptions passed = program.passed_options(task);
  check_double_constants(program, overridden(program.implied_options(task), passed));
  if (sdk::format_options(passed).size() > sdk::limits::kOptionsSize) {
    fail("{}: the options that a load must pass are past the limit of {} bytes",
         program.settings->place, sdk::limits::kOptionsSize);
  }
  program.tasks.push_back(std::move(task));
}

void Plan::add_imports(ProgramPlan& program) {
  std::set<Slot> taken;
  for (const BinarySettings& binary : program.settings->binaries) {
    Task task = locate_binary(program, binary);
    task.target = &target(binary.target);
    const bool is_text = kind_of(Target(binary.target)).imports_text;
    task.binary_file = &inputs_.required(binary.file, is_text, binary.place);
    if (!taken.insert(slot_of(task)).second) {
      fail("{}: another binary has the same target and defines", binary.place);
    }
    add_task(program, std::move(task));
  }
}

void Plan::add_compiles(ProgramPlan& program) {
  const ProgramSettings& settings = *program.settings;
  std::set<Slot> imported;
  // An imported binary is checked against a compiled entry of its variant. If the binary takes any
  // value of the constants ("open"), that entry must too. A variant that is left in `unchecked`
  // gets a SPIR-V compilation for that purpose alone.
  std::map<const VariantPlan*, const TargetPlan*> unchecked;
  std::set<const VariantPlan*> imported_open;
  for (const Task& task : program.tasks) {
    imported.insert(slot_of(task));
    unchecked.emplace(task.variant, task.target);
    if (!task.constant_bits) imported_open.insert(task.variant);
  }

  const std::vector<ConstantBits> open(1);
  std::vector<ConstantBits> prebuilt;
  const auto values_for =
      [&](const PlannedToolchain& compiler) -> const std::vector<ConstantBits>& {
    if (settings.constants.empty() || compiler.toolchain->leaves_constants_open()) return open;
    if (prebuilt.empty()) prebuilt = prebuilt_constants(program);
    return prebuilt;
  };
  for (const VariantPlan& variant : program.variants) {
    for (const std::string& name : *variant.targets) {
      // This comes first, so that a target which is only imported needs no tools.
      if (imported.contains({&variant, &target(name), std::nullopt})) continue;
      for (const PlannedToolchain& compiler : compilers(name)) {
        for (const ConstantBits& bits : values_for(compiler)) {
          Task task{&variant, &target(name), bits, &compiler};
          if (imported.contains(slot_of(task))) continue;
          add_task(program, std::move(task));
          if (!bits || !imported_open.contains(&variant)) unchecked.erase(&variant);
        }
      }
    }
  }
  for (const auto& [variant, for_target] : unchecked) {
    program.tasks.push_back({.variant = variant,
                             .target = for_target,
                             .compiler = &compilers("spirv").front(),
                             .is_reference = true});
  }
}

std::vector<Path> Plan::files() const {
  std::vector<Path> files = inputs_.all_read();
  files.insert(files.begin(), manifest_.path);
  return files;
}

}  // namespace clpack::packer
