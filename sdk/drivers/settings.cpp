#include "sdk/drivers/settings.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::sdk {
namespace {

using Value = std::optional<std::string>;  // of a variable, which may be unset

// Its value is "=<the user's value>", or "unset". Other versions of the SDK read it too.
constexpr std::string_view kSavedPrefix = "CLPACK_SAVED_";

bool matches_pattern(std::string_view pattern, std::string_view text) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  for (size_t rest = star; rest <= text.size(); ++rest) {
    if (matches_pattern(pattern.substr(star + 1), text.substr(rest))) return true;
  }
  return false;
}

// The variables whose names start with `prefix`, by the rest of their names.
EnvironmentChanges variables_starting(std::string_view prefix) {
  EnvironmentChanges found;
  for (const std::string& entry : environment_entries()) {
    const size_t equals = entry.find('=');
    if (equals == std::string::npos || !entry.starts_with(prefix)) continue;
    found.emplace(entry.substr(prefix.size(), equals - prefix.size()), entry.substr(equals + 1));
  }
  return found;
}

// What the setting makes of one of its variables.
Value overridden(const DriverSetting& setting, const Value& value, const Path& folder) {
  if (setting.action == Override::kSet) return std::string(setting.text);
  if (setting.action == Override::kSetToFolder) return to_utf8(folder / setting.text);
  if (!value) return value;
  if (setting.action == Override::kRemove) {
    return contains(*value, setting.text) ? std::nullopt : value;
  }
  std::vector<std::string_view> flags = split(*value, ", :");
  const std::vector<std::string_view> unwanted = split(setting.text, ",");
  const auto is_unwanted = [&](auto flag) { return std::ranges::count(unwanted, flag) != 0; };
  return std::erase_if(flags, is_unwanted) == 0 ? value : join(flags, ",");
}

// The user's own values of the overridden variables for which `is_wanted` holds.
template <class Test>
EnvironmentChanges put_back_if(Test is_wanted) {
  EnvironmentChanges restored;
  EnvironmentChanges changes;
  for (const auto& [name, saved] : variables_starting(kSavedPrefix)) {
    const Value value = saved->starts_with('=') ? Value(saved->substr(1)) : std::nullopt;
    if (!is_wanted(name, value)) continue;
    restored[name] = changes[name] = value;
    changes[concat(kSavedPrefix, name)] = std::nullopt;
  }
  change_environment(changes);
  return restored;
}

}  // namespace

EnvironmentChanges changes_needed_for(const DriverSettings& settings, const Path& folder) {
  EnvironmentChanges changes;
  if (settings.empty()) return changes;
  EnvironmentChanges current = variables_starting("");
  for (const DriverSetting& setting : settings) {
    const std::string_view start = setting.variable.substr(0, setting.variable.find('*'));
    if (start == setting.variable) current.try_emplace(std::string(start));
    for (auto one = current.lower_bound(start);
         one != current.end() && one->first.starts_with(start); ++one) {
      if (!matches_pattern(setting.variable, one->first)) continue;
      Value wanted = overridden(setting, one->second, folder);
      if (wanted != one->second) changes[one->first] = std::move(wanted);
    }
  }
  return changes;
}

void apply_settings(const DriverSettings& settings, const Path& folder) {
  const EnvironmentChanges needed = changes_needed_for(settings, folder);
  if (needed.empty()) return;
  EnvironmentChanges current = variables_starting("");
  EnvironmentChanges changes = needed;
  for (const auto& [name, value] : needed) {
    changes[concat(kSavedPrefix, name)] = current[name] ? '=' + *current[name] : "unset";
  }
  change_environment(changes);
}

std::vector<std::string> undo_settings(const DriverSettings& settings, const Path& folder) {
  if (settings.empty()) return {};
  EnvironmentChanges current = variables_starting("");
  const auto is_still_ours = [&](const std::string& name, const Value& saved) {
    return std::ranges::any_of(settings, [&](const DriverSetting& setting) {
      return matches_pattern(setting.variable, name) &&
             overridden(setting, saved, folder) == current[name];
    });
  };
  std::vector<std::string> names;
  for (const auto& [name, value] : put_back_if(is_still_ours)) names.push_back(name);
  return names;
}

void undo_inherited_settings(const DriverSettings& known) {
  put_back_if([&](const std::string& name, const Value& /*saved*/) {
    return std::ranges::any_of(known, [&](const DriverSetting& setting) {
      return matches_pattern(setting.variable, name);
    });
  });
}

}  // namespace clpack::sdk
