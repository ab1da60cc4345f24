#include "sdk/dropin/leading_defines.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/select/checksum.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk::drop_in {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kMacroLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// Removes the run of `letters` that `line` starts with, and gives it.
std::string_view take_run(std::string_view& line, std::string_view letters) {
  const std::string_view run = line.substr(0, line.find_first_not_of(letters));
  line.remove_prefix(run.size());
  return run;
}

// Removes `word`, and the blanks before it, from the start of `line`.
bool take_word(std::string_view& line, std::string_view word) {
  take_run(line, kBlanks);
  if (!line.starts_with(word)) return false;
  line.remove_prefix(word.size());
  return true;
}

// The -D option that means the same as `line`, if that is a whole #define with no comment.
std::optional<std::string> define_as_option(std::string_view line) {
  if (contains(line, "\\") || contains(line, "//") || contains(line, "/*")) return std::nullopt;
  if (!take_word(line, "#") || !take_word(line, "define") || take_run(line, kBlanks).empty()) {
    return std::nullopt;
  }
  std::string name(take_run(line, kMacroLetters));
  if (name.empty()) return std::nullopt;
  if (line.starts_with('(')) {
    line.remove_prefix(1);
    const std::string_view parameters = take_run(line, concat(kMacroLetters, kBlanks, ",."));
    if (!take_word(line, ")")) return std::nullopt;
    name += concat('(', join(split(parameters, kBlanks), ""), ')');
  } else if (!line.empty() && take_run(line, kBlanks).empty()) {
    return std::nullopt;  // the name may go on, with a $ or an accented letter
  }
  return format_defines({{name, normal_define_value(line)}});
}

}  // namespace

LeadingDefines::LeadingDefines(std::string_view text, const KnownTexts& known)
    : normal_(text), rests_(1) {
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.find_first_not_of(kBlanks) == std::string_view::npos) continue;
    std::optional<std::string> option = define_as_option(line);
    if (!option) break;
    options_.push_back(std::move(*option));
    rests_.push_back(
        {text.size() - rest.size(), rests_.back().normal_start + NormalText(line).length()});
  }
  for (Rest& rest : rests_) rest.known = find_text(known, normal_, rest.normal_start);
  if (!is_any_known() && std::ranges::any_of(known, &ProgramTexts::has_checksums)) {
    find_by_checksum(text, known);
  }
}

// It goes from the end backwards, so that each byte is read once.
void LeadingDefines::find_by_checksum(std::string_view text, const KnownTexts& known) {
  Fingerprint checksum;
  const auto holds_it = [&](const ProgramTexts* program) { return program->holds(checksum); };
  for (auto rest = rests_.rbegin(); rest != rests_.rend(); ++rest) {
    checksum = checksum_of(text.substr(rest->start)).followed_by(checksum);
    if (std::ranges::any_of(known, holds_it)) rest->known = checksum;
    text = text.substr(0, rest->start);
  }
}

Fingerprint LeadingDefines::rest(size_t taken) const {
  const Rest& rest = rests_[taken];
  return rest.known ? *rest.known : normal_.fingerprint(rest.normal_start);
}

bool LeadingDefines::is_any_known() const {
  return std::ranges::any_of(rests_, [](const Rest& rest) { return rest.known.has_value(); });
}

BuildRequest LeadingDefines::request(size_t taken, std::string_view options) const {
  parse_options(options);  // an open quote, or a last -I with no folder, would swallow a define
  BuildRequest request{rest(taken), std::string(options)};
  for (const std::string& option : std::span(options_).first(taken)) request.add_options(option);
  return request;
}

}  // namespace clpack::sdk::drop_in
