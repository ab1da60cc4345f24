#include "packer/manifest/program_settings.hpp"

#include <set>

namespace clpack::packer {

void CompileSettings::override_with(const CompileSettings& later) {
  for (const auto& [name, option] : later.implied) passed.erase(name);
  passed = overridden(std::move(passed), later.passed);
  implied = overridden(std::move(implied), later.implied);
  if (later.extensions) extensions = later.extensions;
}

ProgramSettings ProgramSettings::object(size_t position) const {
  const ObjectSettings& own = objects.at(position);
  ProgramSettings alone = *this;
  alone.objects.clear();
  alone.sources = own.sources;
  alone.include_folders.insert(alone.include_folders.begin(), own.include_folders.begin(),
                               own.include_folders.end());
  return alone;
}

Strings ProgramSettings::varying() const {
  std::set<std::string> names;
  for (const auto& [define, values] : axes) names.emplace(sdk::macro_name(define));
  for (const VariantSettings& variant : listed_variants) {
    for (const auto& named : variant.options) names.insert(named.first);
  }
  return {names.begin(), names.end()};
}

uint64_t ProgramSettings::combination_count() const {
  uint64_t count = axes.empty() && !listed_variants.empty() ? 0 : 1;
  for (const auto& [define, values] : axes) count = capped_product(count, values.size());
  return count;
}

sdk::NamedOptions ProgramSettings::combination(uint64_t number) const {
  sdk::Defines defines;
  for (const auto& [define, values] : axes) {
    defines[define] = values[number % values.size()];
    number /= values.size();
  }
  return name_defines(std::move(defines));
}

}  // namespace clpack::packer
