// The rules that concern several of a program's keys at once.
#include <algorithm>

#include "packer/manifest/program_keys.hpp"
#include "sdk/base/limits.hpp"

namespace clpack::packer {
namespace {

// The bytes that the variants' options take in the index, at the least.
uint64_t variant_options_size(const ProgramSettings& program) {
  uint64_t size = 0;
  for (const auto& [name, values] : program.axes) {
    const uint64_t uses = program.combination_count() / values.size();
    for (const std::string& value : values) size += uses * (name.size() + value.size());
  }
  return size;
}

// A macro cannot be a constant or an ignored define, and also be set in another way.
void check_define_roles(const Field& table, const ProgramSettings& program) {
  std::map<std::string, std::string_view> roles;
  for (const auto& [name, option] : program.compile.implied) roles[name] = "an implied define";
  for (const auto& [name, option] : program.compile.passed) roles[name] = "a fixed define";
  for (const std::string& name : program.varying()) roles[name] = "a variant's define";
  const auto add = [&](const std::string& name, std::string_view role) {
    const auto [other, added] = roles.emplace(sdk::macro_name(name), role);
    if (added) return;
    table.refuse(fmt::format("in program '{}', {} is both {} and {}: remove one of them",
                             program.name, name, other->second, role));
  };
  for (const auto& settings : program.constants) add(settings.constant.name, "a constant");
  for (const std::string& name : program.ignored) add(name, "in ignore_defines");
}

}  // namespace

void check_program(const Field& table, const ProgramSettings& program) {
  if (program.sources.empty()) table.require("source");
  if (program.combination_count() + program.listed_variants.size() > sdk::limits::kVariants) {
    table.refuse(fmt::format(
        "the variants of program '{}' multiply past the limit of {}; a define that takes many "
        "values can be one of its 'constants'",
        program.name, sdk::limits::kVariants));
  }
  if (variant_options_size(program) > sdk::limits::kIndexSize) {
    table.refuse(fmt::format("the variants' defines of program '{}' are past the limit of {} bytes",
                             program.name, sdk::limits::kIndexSize));
  }
  const auto is_macro = [](const std::string& name) { return !name.starts_with('-'); };
  if (program.is_spirv() && std::ranges::any_of(program.varying(), is_macro)) {
    table.refuse(fmt::format(
        "program '{}' is SPIR-V already, so defines cannot make variants of it", program.name));
  }
  check_define_roles(table, program);
}

}  // namespace clpack::packer
