#include "packer/manifest/borrowed_variants.hpp"

#include <algorithm>
#include <set>

#include "packer/support/messages.hpp"
#include "sdk/base/limits.hpp"

namespace clpack::packer {
namespace {

std::vector<VariantSettings> every_variant(const ProgramSettings& program) {
  std::vector<VariantSettings> variants = program.listed_variants;
  for (uint64_t number = 0, count = program.combination_count(); number < count; ++number) {
    variants.push_back({program.combination(number), std::nullopt, {}});
  }
  return variants;
}

const ProgramSettings& find_lender(const Field& table, const std::string& name,
                                   const std::vector<ProgramSettings>& programs) {
  const Field key = table.find("variants_of").value_or(table);
  const auto lender = std::ranges::find(programs, name, &ProgramSettings::name);
  if (lender == programs.end()) {
    std::vector<std::string_view> names;
    names.reserve(programs.size());
    for (const ProgramSettings& other : programs) names.push_back(other.name);
    key.refuse(fmt::format("the manifest has no program '{}'; {}", name, suggestion(name, names)));
  }
  if (lender->variants_of) {
    key.refuse(fmt::format(
        "program '{}' has 'variants_of' itself: name the program that lists the variants", name));
  }
  return *lender;
}

}  // namespace

void borrow_variants(const Field& table, ProgramSettings& program,
                     const std::vector<ProgramSettings>& programs) {
  const ProgramSettings& lender = find_lender(table, program.variants_of.value(), programs);
  const std::vector<VariantSettings> borrowed = every_variant(lender);
  const Strings chosen = lender.varying();

  // An own variant that sets the lender's names is whole, as when a tuner's winner was recorded. It
  // stays, and its other options go with each borrowed variant.
  std::vector<VariantSettings> variants;
  std::set<std::pair<sdk::NamedOptions, std::optional<Strings>>> additions;
  for (const VariantSettings& own : every_variant(program)) {
    sdk::NamedOptions rest = own.options;
    for (const std::string& name : chosen) rest.erase(name);
    if (rest.size() < own.options.size()) variants.push_back(own);
    additions.emplace(std::move(rest), own.targets);
  }
  if (capped_product(additions.size(), borrowed.size()) > sdk::limits::kVariants) {
    table.refuse(fmt::format(
        "with those of '{}', the variants of program '{}' multiply past the limit of {}",
        lender.name, program.name, sdk::limits::kVariants));
  }
  for (const auto& [options, targets] : additions) {
    for (const VariantSettings& variant : borrowed) {
      variants.push_back(
          {overridden(options, variant.options), targets ? targets : variant.targets, {}});
    }
  }
  program.axes.clear();
  program.listed_variants = std::move(variants);
}

}  // namespace clpack::packer
