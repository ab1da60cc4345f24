#include "packer/build/summary.hpp"

#include <set>

#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::packer {
namespace {

// A GPU maker, which gets one line of the summary.
struct Maker {
  std::string_view name;    // also in the platform name of its `local` devices
  std::string_view driver;  // as Vendor::name, and the kind of its native target if it has one
  std::vector<schema::Form> forms;
  bool takes_spirv = false;
};

// "Others" comes last, and gets every `local` device that belongs to none of the rest.
const std::vector<Maker>& makers() {
  using enum schema::Form;
  static const std::vector<Maker> all = {{"NVIDIA", "nvidia", {Cubin, Ptx}},
                                         {"AMD", "amd", {AmdCodeObject}},
                                         {"Intel", "intel", {IntelBinary}, true},
                                         {"Apple", "apple", {}},
                                         {"Others", "other", {}}};
  return all;
}

bool module_serves(const schema::TargetT& target, const Maker& maker) {
  const std::string own = sdk::driver_feature(maker.driver);
  const auto is_another = [&](const std::string& need) {
    return need.starts_with(sdk::driver_feature("")) && need != own;
  };
  return (maker.takes_spirv || !target.untranslatable) &&
         std::ranges::count(target.lacks, own) == 0 &&
         std::ranges::none_of(target.needs, is_another);
}

// The target's name in the summary, or nothing if the maker's devices cannot load it.
std::optional<std::string> name_if_served(const schema::TargetT& target, const Maker& maker) {
  if (target.identity) {
    const auto owner = std::find_if(makers().begin(), makers().end() - 1, [&](const Maker& one) {
      return sdk::contains(target.identity->platform, one.name);
    });
    if (&*owner == &maker) return fmt::format("local ({})", target.identity->device);
  } else if (target.form == schema::Form::Spirv && module_serves(target, maker)) {
    return maker.takes_spirv || &maker == &makers().back() ? target.name : "spirv (translated)";
  }
  return std::ranges::count(maker.forms, target.form) > 0 ? std::optional(target.name)
                                                          : std::nullopt;
}

struct Coverage {
  std::set<std::string> targets;
  std::set<std::string_view> missed;  // programs with a variant that nothing serves
  size_t variants = 0;
  size_t covered = 0;
  size_t only_prebuilt = 0;  // variants that take no other value of a constant

  void add(std::string_view program, const std::vector<EntryDraft>& entries, const Maker& maker) {
    bool any = false;
    bool any_value = false;
    for (const EntryDraft& entry : entries) {
      const std::optional<std::string> name = name_if_served(entry.target, maker);
      if (!name) continue;
      targets.insert(*name);
      any = true;
      any_value = any_value || entry.constants.empty();
    }
    ++variants;
    if (any) ++covered;
    if (!any) missed.insert(program);
    if (any && !any_value) ++only_prebuilt;
  }
};

std::string describe_maker_coverage(const Contents& contents, const Maker& maker) {
  Coverage coverage;
  for (const ProgramDraft& program : contents.programs) {
    for (const auto& [key, entries] : program.variants)
      coverage.add(program.description.name, entries, maker);
  }
  if (coverage.covered == 0) {
    return fmt::format("not covered: it needs the target {}, or spirv that can be translated",
                       maker.forms.empty() ? "local" : maker.driver);
  }
  std::string text = sdk::join(coverage.targets, ", ");
  if (coverage.covered < coverage.variants) {
    text += fmt::format("; only {} of {} variants (not all of {})", coverage.covered,
                        coverage.variants, sdk::join(coverage.missed, ", "));
  }
  if (coverage.only_prebuilt != 0) text += "; only the prebuilt values of constants will load";
  return text;
}

}  // namespace

std::string describe_coverage(const Contents& contents) {
  std::string text;
  for (const Maker& maker : makers()) {
    text += fmt::format("  {:<7} {}\n", maker.name, describe_maker_coverage(contents, maker));
  }
  return text;
}

}  // namespace clpack::packer
