#include "sdk/dropin/build_request.hpp"

#include <algorithm>
#include <map>

#include "sdk/base/text.hpp"
#include "sdk/select/define_uses.hpp"
#include "sdk/select/object_flag.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk::drop_in {
namespace {

constexpr std::string_view kRequestMark = "clpack-request ";

}  // namespace

void BuildRequest::add_options(std::string_view more) {
  // After a backslash, as in `-I C:\kernels\`, a space would become part of the last option.
  if (!options.empty()) options += options.ends_with('\\') ? '\t' : ' ';
  options += more;
}

std::string BuildRequest::to_line() const {
  std::string line = concat(kRequestMark, text.to_text(), ' ', options);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return line + '\n';
}

std::optional<BuildRequest> BuildRequest::from_line(std::string_view line) {
  const size_t mark = line.find(kRequestMark);
  if (mark == std::string_view::npos) return std::nullopt;
  line.remove_prefix(mark + kRequestMark.size());
  const auto text = Fingerprint::from_text(line.substr(0, Fingerprint::kDigits));
  if (!text) return std::nullopt;
  return BuildRequest{*text, normal_define_value(line.substr(Fingerprint::kDigits))};
}

BuildRequest linked_request(std::span<const BuildRequest> objects) {
  if (objects.size() == 1) return objects[0];
  BuildRequest whole;
  Options more;
  std::vector<NamedOptions> options;
  for (const BuildRequest& object : objects) {
    whole.text = whole.text.followed_by(object.text);
    const Options parsed = parse_options(object.options);
    options.push_back(name_options(parsed));
    for (const std::string& folder : parsed.includes) more.flags.push_back("-I" + folder);
  }
  NamedOptions shared = options.at(0);
  for (const NamedOptions& own : options) {
    std::erase_if(shared, [&](const auto& one) { return std::ranges::count(own, one) == 0; });
  }
  for (size_t i = 0; i < options.size(); ++i) {
    std::erase_if(options[i], [&](const auto& one) { return shared.contains(one.first); });
    if (!options[i].empty())
      more.flags.push_back(concat(object_flag(i), '=', format_options(options[i])));
  }
  shared.merge(name_options(more));
  whole.options = format_options(shared);
  return whole;
}

std::optional<BuildRequest> format_2_linked_request(std::span<const BuildRequest> objects) {
  BuildRequest whole;
  std::optional<Options> all;
  std::map<std::string, Fingerprint> reaches;  // by the name CLPACK_REACH_OF_X
  for (const BuildRequest& object : objects) {
    Options own = parse_options(object.options);
    std::ranges::sort(own.flags);
    if (!all) all = own;
    if (own.flags != all->flags || own.undefined != all->undefined) return std::nullopt;
    for (const auto& [name, value] : own.defines) {
      if (name.starts_with(kReachPrefix)) continue;
      if (all->defines.emplace(name, value).first->second != value) return std::nullopt;
      const std::string mark = concat(kReachPrefix, macro_name(name));
      const auto marked = own.defines.find(mark);  // a library has it from its own link
      const auto reach = Fingerprint::from_text(marked != own.defines.end() ? marked->second : "");
      reaches[mark] = reaches[mark].followed_by(reach.value_or(object.text));
    }
    whole.text = whole.text.followed_by(object.text);
    whole.add_options(object.options);
  }
  for (const auto& [mark, reach] : reaches) {
    if (reach != whole.text) whole.add_options(concat("-D", mark, '=', reach.to_text()));
  }
  return whole;
}

}  // namespace clpack::sdk::drop_in
