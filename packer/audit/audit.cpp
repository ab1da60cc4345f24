#include "packer/audit/audit.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "packer/audit/vocabulary.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

using audit::SecretKind;

// Each secret that was found, and the first container that it was found in.
using Suspects = std::map<std::pair<SecretKind, std::string_view>, std::string_view>;

class SuspectFinder {
 public:
  SuspectFinder(const audit::Vocabulary& source, const audit::Vocabulary& defines)
      : vocabularies_{&source, &defines} {}

  Suspects search(const Payload& payload) const {
    Suspects suspects;
    std::map<std::pair<std::string_view, bool>, bool> allowed;  // each is worked out once
    audit::find_strings(payload.bytes, [&](const audit::Found& found) {
      const audit::Vocabulary::Report report = [&](const audit::Match& match) {
        if (found.place == audit::Place::data && may_be_stringified(match)) return;
        const auto [entry, is_new] = allowed.try_emplace({match.text, match.is_certain});
        if (is_new) entry->second = is_public_anyway(match, payload);
        if (!entry->second) suspects.try_emplace({match.kind, match.text}, found.container);
      };
      for (const auto* vocabulary : vocabularies_) vocabulary->match(found, report);
    });
    return suspects;
  }

 private:
  // The preprocessor can make a string literal of a name, an expression or a file's name.
  bool may_be_stringified(const audit::Match& match) const {
    return match.kind != SecretKind::comment && !match.text.starts_with('/') &&
           std::ranges::any_of(vocabularies_, &audit::Vocabulary::stringifies_names);
  }

  // Kernels' names and string literals are in every payload by design.
  bool is_public_anyway(const audit::Match& match, const Payload& payload) const {
    const std::string_view text = match.text;
    for (const auto& kernel : payload.kernels.kernels) {
      if (match.is_certain ? kernel->name == text : sdk::contains(kernel->name, text)) return true;
    }
    return !match.is_certain && std::ranges::any_of(vocabularies_, [&](const auto* vocabulary) {
      return vocabulary->is_in_literal(text);
    });
  }

  std::array<const audit::Vocabulary*, 2> vocabularies_;
};

// Compiles the job again with each suspected name renamed by a -D. If the old name is still in the
// payload and the new one is not, the name comes from the toolchain's own library, and is no leak.
// AMD's code objects have a `kernarg_segment_size`, for example.
void drop_names_from_toolchain(Suspects& suspects, const Job& job, const Toolchain& maker,
                               const SuspectFinder& finder) {
  Job renamed = job;
  std::map<std::string_view, std::string> new_names;
  for (const auto& [secret, container] : suspects) {
    const std::string_view name = secret.second;
    new_names[name] = sdk::concat("clpack_renamed_", new_names.size(), "_name");
    renamed.defines.try_emplace(std::string(name), new_names[name]);
  }
  std::vector<Payload> controls;
  try {
    controls = maker.compile(renamed).payloads;
  } catch (const Error&) {
    return;  // the source needs those very names, so nothing is learnt and they stay suspects
  }
  std::set<std::string_view> from_source;
  Suspects still_there;
  for (const Payload& control : controls) {
    still_there.merge(finder.search(control));
    audit::find_strings(control.bytes, [&](const audit::Found& found) {
      if (!sdk::contains(found.text, "clpack_renamed_")) return;
      for (const auto& [name, new_name] : new_names) {
        if (sdk::contains(found.text, new_name)) from_source.insert(name);
      }
    });
  }
  std::erase_if(suspects, [&](const auto& suspect) {
    return still_there.contains(suspect.first) && !from_source.contains(suspect.first.second);
  });
}

std::string_view name_of_kind(SecretKind kind) {
  constexpr std::array<std::string_view, 4> kWords{"name", "path", "comment", "source text"};
  return kWords.at(static_cast<size_t>(kind));
}

}  // namespace

Audit::Audit(const Sources& sources) : vocabulary_(std::make_unique<audit::Vocabulary>(sources)) {}

Audit::~Audit() = default;

std::vector<std::string> Audit::leaks(const Job& job, const Payload& payload,
                                      const Toolchain* maker) const {
  // Such a binary cannot be imported, and the driver that built it saw only stripped SPIR-V.
  const schema::Form form = payload.target.form;
  if (form == schema::Form::DriverBinary || form == schema::Form::DriverObject) return {};
  const auto defines = std::make_unique<audit::Vocabulary>(job);
  const SuspectFinder finder(*vocabulary_, *defines);
  Suspects suspects;
  try {
    suspects = finder.search(payload);
    // Names sort first, so the last one tells whether there is anything but names.
    if (maker != nullptr && !suspects.empty() &&
        suspects.rbegin()->first.first == SecretKind::name) {
      drop_names_from_toolchain(suspects, job, *maker, finder);
    }
  } catch (const audit::Unreadable& part) {
    return {sdk::concat(part.what(), ", which cannot be searched")};
  }
  std::vector<std::string> leaks;
  for (const auto& [secret, container] : suspects) {
    leaks.push_back(
        fmt::format("the {} '{}' (in {})", name_of_kind(secret.first), secret.second, container));
  }
  return leaks;
}

}  // namespace clpack::packer
