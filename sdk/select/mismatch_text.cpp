#include "sdk/select/mismatch_text.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "sdk/base/text.hpp"
#include "sdk/select/define_uses.hpp"

namespace clpack::sdk {
namespace {

// The tables' names in quotes. A long list is cut, and ends in "and 7 more".
template <class Tables, class Name>
std::string list_some(const Tables& tables, Name name) {
  constexpr size_t kMost = 24;
  std::vector<std::string> names;
  for (const auto* table : tables) {
    if (names.size() == kMost) {
      names.push_back(concat("and ", tables.size() - kMost, " more"));
      break;
    }
    names.push_back(concat("'", view((table->*name)()), "'"));
  }
  return join(names, ", ");
}

// The options of a load and of a variant, without those that both have.
struct OptionsDifference {
  NamedOptions given;
  NamedOptions packed;

  // The number of names in which the two differ.
  size_t size() const {
    const auto is_new = [&](const auto& named) { return !given.contains(named.first); };
    return given.size() + static_cast<size_t>(std::ranges::count_if(packed, is_new));
  }
};

OptionsDifference difference_to_nearest(const schema::Program& program,
                                        const NamedOptions& wanted) {
  DefineUses uses(program);
  const NamedOptions given = uses.essential(wanted);
  std::optional<OptionsDifference> nearest;
  for (const schema::Variant* variant : items(program.variants())) {
    const NamedOptions packed =
        uses.essential(name_options(parse_options(view(variant->options()))));
    OptionsDifference one;
    std::ranges::set_difference(given, packed, std::inserter(one.given, one.given.end()));
    std::ranges::set_difference(packed, given, std::inserter(one.packed, one.packed.end()));
    // A variant that the load could reach by passing more comes before one that it contradicts.
    const auto rank = [](const auto& some) { return std::pair(some.size(), some.given.size()); };
    if (!nearest || rank(one) < rank(*nearest)) nearest = std::move(one);
  }
  return nearest.value_or(OptionsDifference{given, {}});
}

// Whether the load and each variant have so few options that a reader can compare them whole.
bool has_few_options(const schema::Program& program, const NamedOptions& wanted) {
  constexpr size_t kFew = 3;
  const auto& variants = items(program.variants());
  return wanted.size() <= kFew &&
         std::all_of(variants.begin(), variants.end(), [](const auto* one) {
           return split_words(view(one->options())).size() <= kFew;
         });
}

}  // namespace

std::string explain_no_program(const Index& index, std::string_view name) {
  return concat("the pack has no program '", name, "'; it has ",
                list_some(index.programs(), &schema::Program::name));
}

std::string explain_no_variant(const schema::Program& program, const NamedOptions& wanted) {
  const auto [given, packed] = difference_to_nearest(program, wanted);
  std::string text = concat("program '", view(program.name()), "' was not packed ");
  if (has_few_options(program, wanted)) {
    text += wanted.empty() ? "without options" : concat("with '", format_options(wanted), "'");
    text += "; it has " + list_some(items(program.variants()), &schema::Variant::options);
  } else if (given.empty()) {
    text += "with only these options";
  } else {
    text += concat("with '", format_options(given), "', where its nearest variant has ",
                   packed.empty() ? "nothing" : concat("'", format_options(packed), "'"));
  }
  return given.empty() ? concat(text, ". ", advise_on_omitted(packed)) : text;
}

NamedOptions omitted_options(const schema::Variant& variant, const NamedOptions& given) {
  NamedOptions omitted = name_options(parse_options(view(variant.options())));
  if (!std::ranges::includes(omitted, given)) return {};
  for (const auto& [name, option] : given) omitted.erase(name);
  return omitted;
}

std::string advise_on_omitted(const NamedOptions& omitted) {
  return concat("The load lacks '", format_options(omitted),
                "': pass that, or if the application never does, put it under `implied` in the "
                "manifest");
}

}  // namespace clpack::sdk
