#include "packer/plan/variants.hpp"

#include <algorithm>

#include "packer/targets/kinds.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/constants.hpp"

namespace clpack::packer {
namespace {

void add_target_once(Strings& targets, const std::string& target) {
  if (std::ranges::count(targets, target) == 0) targets.push_back(target);
}

// The targets of a program or variant whose `targets` key is `own`. A pattern there picks from
// `outer`. A full name counts even if `outer` lacks it, unless `exclusive` is set.
Strings narrow_targets(const std::optional<Strings>& own, const Strings& outer, bool exclusive) {
  if (!own) return outer;
  Strings targets;
  for (const std::string& word : *own) {
    if (!exclusive && !is_target_pattern(word)) {
      add_target_once(targets, word);
      continue;
    }
    for (const std::string& target : outer) {
      if (target_matches(word, target)) {
        add_target_once(targets, target);
      } else if (target_matches(target, word) && !is_target_pattern(word)) {
        add_target_once(targets, word);
      }
    }
  }
  return targets;
}

Strings listed_variant_targets(const VariantSettings& variant, const Strings& program_targets,
                               const Strings& pack_targets, bool exclusive) {
  if (!variant.targets) return program_targets;
  Strings targets;
  for (const std::string& word : *variant.targets) {
    const Strings& outer = is_target_pattern(word) ? program_targets : pack_targets;
    for (const auto& target : narrow_targets(Strings{word}, outer, exclusive)) {
      add_target_once(targets, target);
    }
  }
  return targets;
}

[[noreturn]] void fail_unknown_variant(const ProgramPlan& program, const BinarySettings& binary,
                                       const std::string& key) {
  constexpr size_t kShown = 8;
  Strings keys;
  for (const VariantPlan& variant : program.variants) {
    keys.push_back(keys.size() < kShown ? fmt::format("'{}'", variant.key) : "...");
    if (keys.size() > kShown) break;
  }
  fail(
      "{}: {} is for '{}', which is no variant of program '{}'; its 'options' or 'defines' must "
      "give one of {}",
      binary.place, binary.file, key, program.settings->name, sdk::join(keys, ", "));
}

// Takes the constants' built-in values out of `defines`. A portable binary for which the manifest
// gives none is loaded for any value.
ConstantBits take_constants(const ProgramPlan& program, const BinarySettings& binary,
                            sdk::Defines& defines) {
  std::vector<uint64_t> all;
  bool open = kind_of(Target(binary.target)).is_portable;
  Strings unknown;
  for (const auto& [constant, prebuilt] : program.constants) {
    all.push_back(constant.default_bits);
    const auto given = defines.extract(constant.name);
    if (given.empty() && constant.mandatory) unknown.push_back(constant.name);
    if (given.empty()) continue;
    const auto bits = sdk::parse_constant(constant.type, given.mapped());
    if (!bits) fail("{}: {} does not fit {}", binary.place, given.mapped(), constant.name);
    all.back() = *bits;
    open = false;
  }
  if (!open && !unknown.empty()) {
    fail("{}: the binary's 'defines' must give the value of {}, which has no default", binary.place,
         sdk::join(unknown, " and "));
  }
  return open || all.empty() ? ConstantBits() : all;
}

// The program's own options, passed or implied.
sdk::NamedOptions fixed_options(const ProgramSettings& program) {
  return overridden(program.compile.implied, program.compile.passed);
}

// What a variant has for each varying name that it does not set.
sdk::NamedOptions variant_defaults(const ProgramSettings& program) {
  sdk::NamedOptions fixed = fixed_options(program);
  sdk::NamedOptions defaults;
  for (const std::string& name : program.varying()) defaults.insert(fixed.extract(name));
  return defaults;
}

}  // namespace

uint64_t count_entries(const ProgramSettings& program, const Strings& pack_targets,
                       bool exclusive) {
  uint64_t prebuilt = 1;
  for (const auto& constant : program.constants) {
    prebuilt = capped_product(prebuilt, std::max<size_t>(constant.prebuilt.size(), 1));
  }
  const auto entries_for = [&](const Strings& targets) {
    uint64_t count = 0;
    for (const std::string& target : targets)
      count += kind_of(Target(target)).is_portable ? 1 : prebuilt;
    return count;
  };
  const Strings targets = narrow_targets(program.targets, pack_targets, exclusive);
  uint64_t count = capped_product(program.combination_count(), entries_for(targets));
  for (const VariantSettings& variant : program.listed_variants) {
    count += entries_for(listed_variant_targets(variant, targets, pack_targets, exclusive));
    if (count > sdk::limits::kEntries) break;
  }
  return count;
}

std::vector<VariantPlan> expand_variants(const ProgramSettings& program,
                                         const Strings& pack_targets, bool exclusive) {
  const sdk::NamedOptions defaults = variant_defaults(program);
  std::map<std::string, VariantPlan> by_key;
  const auto add = [&](sdk::NamedOptions own, const std::shared_ptr<const Strings>& targets) {
    const std::string key = sdk::format_options(overridden(defaults, std::move(own)));
    if (key.size() > sdk::limits::kOptionsSize) {
      fail("{}: a variant's defines are past the limit of {} bytes", program.place,
           sdk::limits::kOptionsSize);
    }
    const auto [kept, added] = by_key.emplace(key, VariantPlan{key, targets});
    if (added) return;
    Strings both = *kept->second.targets;
    for (const std::string& target : *targets) add_target_once(both, target);
    kept->second.targets = std::make_shared<const Strings>(std::move(both));
  };

  const auto targets =
      std::make_shared<const Strings>(narrow_targets(program.targets, pack_targets, exclusive));
  for (uint64_t number = 0, count = program.combination_count(); number < count; ++number) {
    add(program.combination(number), targets);
  }
  for (const VariantSettings& variant : program.listed_variants) {
    add(variant.options, std::make_shared<const Strings>(
                             listed_variant_targets(variant, *targets, pack_targets, exclusive)));
  }

  std::vector<VariantPlan> variants;
  variants.reserve(by_key.size());
  for (auto& [key, variant] : by_key) variants.push_back(std::move(variant));
  return variants;
}

std::vector<ConstantBits> prebuilt_constants(const ProgramPlan& program) {
  std::vector<std::vector<uint64_t>> combinations(1);
  for (const auto& constant : program.constants) {
    if (combinations.size() * constant.prebuilt.size() > sdk::limits::kEntries) {
      fail("{}: the prebuild values multiply past the limit of {} entries", program.settings->place,
           sdk::limits::kEntries);
    }
    std::vector<std::vector<uint64_t>> longer;
    for (const auto& combination : combinations) {
      for (const uint64_t bits : constant.prebuilt)
        longer.emplace_back(combination).push_back(bits);
    }
    combinations = std::move(longer);
  }
  return {combinations.begin(), combinations.end()};
}

Task locate_binary(const ProgramPlan& program, const BinarySettings& binary) {
  const ProgramSettings& settings = *program.settings;
  sdk::Options given = split_options(binary.options);
  Task task{.constant_bits = take_constants(program, binary, given.defines), .binary = &binary};

  // A fixed option may be repeated, and a default left out.
  sdk::NamedOptions own = sdk::name_options(given);
  erase_equal_options(own, fixed_options(settings));
  const std::string key = sdk::format_options(overridden(variant_defaults(settings), own));
  const auto found = std::ranges::lower_bound(program.variants, key, {}, &VariantPlan::key);
  if (found == program.variants.end() || found->key != key) {
    fail_unknown_variant(program, binary, key);
  }
  task.variant = &*found;
  return task;
}

}  // namespace clpack::packer
