#include "sdk/select/request.hpp"

#include <algorithm>
#include <set>

#include "sdk/base/failure.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/select/constants.hpp"
#include "sdk/select/define_uses.hpp"
#include "sdk/select/mismatch_text.hpp"

namespace clpack::sdk {
namespace {

constexpr uint32_t kRefusesRounding = 1U << 11;  // in ConstantUse::refused_types

std::optional<std::string> take_define(Defines& defines, std::string_view name) {
  const auto found = defines.find(name);
  if (found == defines.end()) return std::nullopt;
  return std::move(defines.extract(found).mapped());
}

void take_constant(Defines& defines, const schema::Constant& constant, Request& request) {
  const std::string_view name = view(constant.name());
  const auto given = take_define(defines, name);
  if (!given && constant.mandatory()) {
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, "program '", view(request.program->name()), "' needs -D",
         name,
         "=VALUE, since that constant has no default: pass it, or give it a `default` in the "
         "manifest");
  }
  const std::string_view text = given ? *given : view(constant.default_literal());
  if (!given && text.empty()) return request.constants.push_back(constant.default_bits());

  const auto expression = evaluate(text);
  const auto bits = expression ? fit_constant(constant.type(), expression->value) : std::nullopt;
  if (!expression || !bits) {
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, "-D", name, '=', text,
         " is not a number or an expression of numbers that fits the constant's type, ",
         constant_type_name(constant.type()));
  }
  request.spellings.emplace(static_cast<uint32_t>(request.constants.size()), *expression);
  request.constants.push_back(*bits);
}

NamedOptions named_defines(const flatbuffers::Vector<flatbuffers::Offset<schema::Define>>* list) {
  Options options;
  for (const schema::Define* define : items(list)) {
    options.defines.emplace(view(define->name()), view(define->value()));
  }
  return name_options(options);
}

bool is_implied(const schema::Program& program,
                const flatbuffers::Vector<const schema::Digest*>* implied,
                std::string_view option) {
  if (items(implied).size() == 0 || program.recipe() == nullptr) return false;
  const Digest digest = implied_digest(bytes_of(*program.recipe()), option);
  return std::any_of(implied->begin(), implied->end(), [&](const schema::Digest* one) {
    return std::ranges::equal(bytes_of(*one), digest);
  });
}

// In format 1, -UX asks only that the manifest does not define X.
bool only_removes_a_define(const schema::Program& program, std::string_view option) {
  return !program.exact_undefines() && option.starts_with("-U");
}

// Removes from `given` the options that choose a variant, and returns them with the defaults.
NamedOptions take_variant_options(NamedOptions& given, const schema::Program& program) {
  NamedOptions wanted = named_defines(program.defaults());
  for (const flatbuffers::String* name : items(program.varying())) {
    const auto found = given.find(macro_name(view(name)));
    if (found == given.end() || is_implied(program, program.implied(), found->second)) continue;
    auto taken = given.extract(found);
    wanted.erase(taken.key());
    if (!only_removes_a_define(program, taken.mapped())) wanted.insert(std::move(taken));
  }
  return wanted;
}

// The variants that give the code that `wanted` would. One with those very options comes first.
std::vector<const schema::Variant*> find_variants(const schema::Program& program,
                                                  const NamedOptions& wanted, DefineUses& uses) {
  std::vector<const schema::Variant*> found;
  const schema::Variant* exact = Index::find_variant(program, format_options(wanted));
  if (exact != nullptr) found.push_back(exact);
  const auto is_exact = [&](const auto* name) { return uses.of(name->str()) == DefineUse::kValue; };
  const auto& varying = items(program.varying());
  if ((exact != nullptr && items(program.variants()).size() == 1) ||
      std::all_of(varying.begin(), varying.end(), is_exact)) {
    return found;
  }

  const NamedOptions essential = uses.essential(wanted);
  // A tuner has thousands of variants, and a search of their text is far quicker than parsing it.
  std::vector<std::string_view> verbatim;
  for (const auto& [name, option] : essential) {
    if (uses.of(name) == DefineUse::kValue) verbatim.push_back(option);
  }
  for (const schema::Variant* variant : items(program.variants())) {
    const std::string_view text = view(variant->options());
    if (variant != exact &&
        std::ranges::all_of(verbatim, [&](auto option) { return contains(text, option); }) &&
        uses.essential(name_options(parse_options(text))) == essential) {
      found.push_back(variant);
    }
  }
  return found;
}

void choose_variant(Request& request) {
  const schema::Program& program = *request.program;
  DefineUses uses(program);
  const NamedOptions wanted = take_variant_options(request.repeated, program);
  request.equivalents = find_variants(program, wanted, uses);
  if (request.equivalents.empty()) {
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, explain_no_variant(program, wanted));
  }
  request.variant = request.equivalents.front();
  request.equivalents.erase(request.equivalents.begin());

  // A header's folder that chose no variant is an implied define, so every entry has a value for
  // it.
  std::erase_if(request.repeated, [&](const auto& named) {
    const DefineUse use = uses.of(named.first);
    return (use == DefineUse::kNone && named.second.starts_with('-')) ||
           (use == DefineUse::kFolder && named.second.starts_with("-D"));
  });
}

// The message never quotes a packed define, since its text may be the vendor's secret.
Mismatch settings_mismatch(const Request& request, const schema::Settings& settings) {
  if (request.repeated.empty()) return {};
  Options flags;
  for (const flatbuffers::String* flag : items(settings.flags()))
    flags.flags.push_back(flag->str());
  NamedOptions packed = name_options(flags);
  packed.emplace("-cl-std", kDefaultLanguage);
  const std::string flags_text = format_options(packed);
  packed.merge(named_defines(settings.defines()));

  for (const auto& [name, option] : request.repeated) {
    const auto found = packed.find(name);
    const bool holds = found != packed.end() ? found->second == option
                                             : only_removes_a_define(*request.program, option);
    if (holds || is_implied(*request.program, settings.implied(), option)) continue;
    return concat("it was packed without ", option,
                  name.starts_with('-') ? concat(" (it has ", flags_text, ")") : "");
  }
  return {};
}

// A packed constant is one value of its declared type, whereas a source build pastes the define's
// text. This refuses a spelling for which the two could compute different results.
Mismatch spellings_mismatch(const Request& request, const schema::KernelSet& kernels) {
  const auto& uses = items(kernels.constant_uses());
  for (const auto& [position, spelling] : request.spellings) {
    const schema::Constant& constant = *request.program->constants()->Get(position);
    const std::string_view name = view(constant.name());
    const schema::ConstantUse use =
        uses.size() != 0 ? *uses.Get(position) : schema::ConstantUse(0, kTightestPrecedence);
    if (spelling.precedence < use.least_precedence()) {
      return concat("the operators around ", name,
                    " in the source could split its value, so put the value in parentheses");
    }
    const uint64_t bits = request.constants[position];
    const auto back = convert(Scalar::from_bits(constant.type(), bits), spelling.value.type);
    const bool is_rounded = !back || back->bits() != spelling.value.bits();
    const uint32_t traits =
        1U << static_cast<uint32_t>(spelling.value.type) | (is_rounded ? kRefusesRounding : 0);
    if ((use.refused_types() & traits) == 0) continue;
    const std::string_view type = constant_type_name(spelling.value.type);
    return concat("the value of ", name, " has the type ", type,
                  ", with which the source may compute something else than with its declared ",
                  constant_type_name(constant.type()), ": pass -D", name, '=',
                  format_typed_constant(constant.type(), bits), ", or declare it as ", type,
                  " in the manifest");
  }
  return {};
}

Mismatch constants_mismatch(const Request& request, const schema::Entry& entry) {
  const auto& built_in = items(entry.constants());
  if (built_in.size() == 0 || std::equal(built_in.begin(), built_in.end(),
                                         request.constants.begin(), request.constants.end())) {
    return {};
  }
  Defines values;
  for (flatbuffers::uoffset_t i = 0; i < built_in.size(); ++i) {
    const schema::Constant& constant = *request.program->constants()->Get(i);
    values.emplace(view(constant.name()), format_constant(constant.type(), built_in.Get(i)));
  }
  return concat("it was prebuilt for ", format_defines(values));
}

void require_matching_entry(const Index& index, const Request& request) {
  std::set<std::string> reasons;
  for (const schema::Entry* entry : matching_entries(request)) {
    Mismatch reason = options_mismatch(index, request, *entry);
    if (!reason) return;
    reasons.insert(std::move(*reason));
  }
  if (reasons.empty()) return;
  fail(CLPACK_ERROR_OPTIONS_MISMATCH, "the options do not match program '",
       view(request.program->name()), "': ", join(reasons, "; "));
}

}  // namespace

std::vector<const schema::Entry*> matching_entries(const Request& request) {
  const auto& own = items(request.variant->entries());
  std::vector<const schema::Entry*> entries(own.begin(), own.end());
  if (request.equivalents.empty()) return entries;

  const auto key_of = [](const schema::Entry& entry) {
    std::vector<uint64_t> key = {entry.target(), entry.settings(), entry.blob()};
    key.insert(key.end(), items(entry.constants()).begin(), items(entry.constants()).end());
    return key;
  };
  std::set<std::vector<uint64_t>> seen;
  for (const schema::Entry* entry : entries) seen.insert(key_of(*entry));
  for (const schema::Variant* variant : request.equivalents) {
    for (const schema::Entry* entry : items(variant->entries())) {
      if (seen.insert(key_of(*entry)).second) entries.push_back(entry);
    }
  }
  return entries;
}

bool is_implied_anywhere(const Index& index, const schema::Program& program,
                         std::string_view option) {
  std::set<uint32_t> seen;
  for (const schema::Variant* variant : items(program.variants())) {
    for (const schema::Entry* entry : items(variant->entries())) {
      const bool is_new = seen.insert(entry->settings()).second;
      if (is_new && is_implied(program, index.settings(*entry).implied(), option)) return true;
    }
  }
  return is_implied(program, program.implied(), option);
}

Digest implied_digest(ByteView recipe, std::string_view option) {
  return sha256(join_bytes({bytes_of("clpack/2 implied"), recipe, bytes_of(option)}));
}

Request resolve_request(const Index& index, std::string_view name, std::string_view options) {
  Request request;
  request.program = index.find_program(name);
  if (request.program == nullptr) {
    fail(CLPACK_ERROR_NO_SUCH_PROGRAM, explain_no_program(index, name));
  }
  Options given = parse_options(options);
  for (const flatbuffers::String* ignored : items(request.program->ignored())) {
    take_define(given.defines, view(ignored));
    std::erase(given.undefined, view(ignored));
  }
  for (const schema::Constant* constant : items(request.program->constants())) {
    take_constant(given.defines, *constant, request);
  }
  request.repeated = name_options(given);
  choose_variant(request);
  require_matching_entry(index, request);
  return request;
}

Mismatch options_mismatch(const Index& index, const Request& request, const schema::Entry& entry) {
  Mismatch reason = settings_mismatch(request, index.settings(entry));
  if (!reason) reason = spellings_mismatch(request, index.kernels(entry));
  if (!reason) reason = constants_mismatch(request, entry);
  return reason;
}

}  // namespace clpack::sdk
