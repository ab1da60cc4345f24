#include <set>

#include "packer/build/summary.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

using VariantsByProgram = std::map<std::string_view, std::set<std::string_view>>;

// "blur, sharpen (-DN=1; -DN=2)". A program stands alone if all its variants are meant.
std::string name_variants(const VariantsByProgram& programs, const Contents& contents) {
  constexpr size_t kMostVariantsNamed = 4;
  Strings names;
  for (const ProgramDraft& program : contents.programs) {
    const auto found = programs.find(program.description.name);
    if (found == programs.end()) continue;
    const auto& [name, variants] = *found;
    names.emplace_back(name);
    if (variants.size() == program.variants.size()) continue;
    names.back() += variants.size() <= kMostVariantsNamed
                        ? fmt::format(" ({})", sdk::join(variants, "; "))
                        : fmt::format(" ({} variants)", variants.size());
  }
  return sdk::join(names, ", ");
}

}  // namespace

std::string describe_notes(const BuildResult& built) {
  std::map<std::pair<std::string_view, std::string_view>, VariantsByProgram> subjects;
  for (const Note& note : built.notes)
    subjects[{note.target, note.text}][note.program].insert(note.variant);

  std::string lines;
  for (const auto& [note, programs] : subjects) {
    lines += fmt::format("  {}, for {}: {}\n", note.first, name_variants(programs, built.contents),
                         note.second);
  }
  return lines;
}

Strings describe_source_errors(const BuildResult& built) {
  std::map<std::string_view, std::pair<std::set<std::string_view>, VariantsByProgram>> subjects;
  for (const Note& error : built.errors) {
    auto& [targets, programs] = subjects[error.text];
    targets.insert(error.target);
    programs[error.program].insert(error.variant);
  }
  Strings warnings;
  for (const auto& [text, subject] : subjects) {
    warnings.push_back(fmt::format("devices of {} are left out of {}, since {}",
                                   sdk::join(subject.first, ", "),
                                   name_variants(subject.second, built.contents), text));
  }
  return warnings;
}

}  // namespace clpack::packer
