#include "packer/record/macro_uses.hpp"

#include <algorithm>
#include <set>

#include "packer/support/tokens.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

using NameSet = std::set<std::string, std::less<>>;

struct MacroUses {
  NameSet named;
  NameSet tested;                  // in #if, #ifdef, #elif and the like
  NameSet needed_at_compile_time;  // as what seems to be an array's size, or in an attribute
};

MacroUses macro_uses(std::string_view code) {
  MacroUses uses;
  const std::vector<Token> tokens = tokenize(code);
  size_t fixed_line = 0;  // the latest line that declares an array or has an attribute
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool declares_array = token.text == "[" && i >= 2 && tokens[i - 1].is_identifier &&
                                tokens[i - 2].is_identifier && tokens[i - 2].text != "return";
    if (declares_array || token.text == "__attribute__") fixed_line = token.line;
    if (!token.is_identifier) continue;
    uses.named.emplace(token.text);
    if (token.line == fixed_line) uses.needed_at_compile_time.emplace(token.text);
    if (token.directive.starts_with("if") || token.directive.starts_with("elif")) {
      uses.tested.emplace(token.text);
    }
  }
  return uses;
}

bool is_named_like_a_size(std::string_view name) {
  constexpr std::array<std::string_view, 14> kWords = {
      "n",   "width",  "height", "depth",  "rows",  "cols", "size",
      "len", "length", "count",  "stride", "pitch", "step", "num"};
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::any_of(sdk::split(lower, "_"),
                             [&](auto word) { return std::ranges::count(kWords, word) != 0; });
}

}  // namespace

Strings likely_constants(std::string_view code, const std::vector<sdk::NamedOptions>& variants) {
  std::map<std::string, NameSet> values;
  for (const sdk::NamedOptions& variant : variants) {
    for (const auto& [name, value] : split_options(variant).defines) values[name].insert(value);
  }
  const MacroUses uses = macro_uses(code);
  const auto is_number = [](std::string_view value) {
    return !value.empty() && value.find_first_not_of("0123456789") == std::string_view::npos;
  };
  Strings names;
  for (const auto& [name, own] : values) {
    if (std::ranges::all_of(own, is_number) && (own.size() > 1 || is_named_like_a_size(name)) &&
        uses.named.contains(name) && !uses.tested.contains(name) &&
        !uses.needed_at_compile_time.contains(name)) {
      names.push_back(name);
    }
  }
  return names;
}

bool follows_tuner(const std::vector<sdk::NamedOptions>& variants,
                   const std::vector<sdk::NamedOptions>& tried) {
  const auto was_tried = [&](const sdk::NamedOptions& own) {
    return std::ranges::any_of(tried, [&](const sdk::NamedOptions& one) {
      return one.size() > 1 && std::ranges::includes(own, one);
    });
  };
  return tried.size() >= std::max<size_t>(4, 2 * variants.size()) &&
         std::ranges::all_of(variants, was_tried);
}

}  // namespace clpack::packer
