#include "sdk/library/macros.hpp"

#include "sdk/base/failure.hpp"

namespace clpack::sdk::library {

Macros::Macros(const Options& options)
    : options_(options), history_(format_defines(options.defines)) {
  for (const auto& [name, option] : name_options(options)) {
    values_[name] = {option};
    set_by_caller_.insert(name);
    if (!name.starts_with('-')) names_.insert(name);
    if (option.starts_with("-D")) surely_defined_.insert(name);
  }
}

void Macros::read(const Line& line, const Context& context) {
  const std::string name(first_name(line.words));
  if (name.empty()) return;
  names_.insert(name);
  if (line.directive == "undef") {
    surely_defined_.erase(name);
    return;
  }
  const Line* previous = context.previous;
  const bool is_default =
      previous != nullptr && previous->directive == "ifndef" && previous->words == name;
  if ((is_default || context.is_in_public_header) && surely_defined_.contains(name)) return;
  if (!context.is_conditional) surely_defined_.insert(name);
  std::string_view value = std::string_view(line.words).substr(name.size());
  const size_t parameters = value.starts_with('(') ? value.find(')') + 1 : 0;
  const std::string head = name + join(split(value.substr(0, parameters), " \t"), "");
  const std::string option =
      format_defines({{head, normal_define_value(value.substr(parameters))}});
  values_[name].insert(option);
  if (context.is_in_public_header) return;
  set_by_caller_.insert(name);
  if (!is_default) history_.add(option);
}

std::optional<std::string> Macros::only_value(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second.size() != 1) return std::nullopt;
  const Defines defines = parse_options(*found->second.begin()).defines;
  return defines.empty() ? std::nullopt : std::optional(defines.begin()->second);
}

std::string Macros::options_for(const schema::Program& library, std::string& checks) const {
  std::vector<std::string_view> taken;
  for (const auto* name : items(library.varying())) taken.push_back(macro_name(view(name)));
  for (const auto* constant : items(library.constants())) taken.push_back(view(constant->name()));
  std::vector<std::string> options;
  for (const std::string_view name : taken) {
    const auto found = values_.find(name);
    if (!set_by_caller_.contains(name)) continue;
    if (found->second.size() > 1) {
      fail(CLPACK_ERROR_OPTIONS_MISMATCH, "library '", view(library.name()), "' depends on ", name,
           ", which the text may define in several ways (", join(found->second, ", "),
           "): pass it as an option alone");
    }
    options.push_back(*found->second.begin());
    if (!options.back().starts_with("-D")) continue;
    checks += concat("#ifndef ", name, "\n#error The library depends on ", name,
                     ", whose #define does not apply here. Pass it as an option alone.\n#endif\n");
  }
  return join(options, " ");
}

std::string Macros::lines_before() const {
  std::string lines;
  for (const std::string& name : names_) lines += concat("#pragma push_macro(\"", name, "\")\n");
  for (const std::string& name : options_.undefined) lines += concat("#undef ", name, '\n');
  for (const auto& [name, value] : options_.defines) {
    // As with -D, a value ends at a line break. The blank line absorbs a final backslash.
    lines += concat("#undef ", macro_name(name), "\n#define ", name, ' ',
                    value.substr(0, value.find_first_of("\r\n")), "\n\n");
  }
  return lines;
}

std::string Macros::lines_after() const {
  std::string lines;
  for (const std::string& name : names_) lines += concat("#pragma pop_macro(\"", name, "\")\n");
  return lines;
}

}  // namespace clpack::sdk::library
