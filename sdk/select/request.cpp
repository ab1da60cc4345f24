#include "sdk/select/request.hpp"

#include <algorithm>
#include <set>

#include "sdk/base/failure.hpp"
#include "sdk/select/constants.hpp"

namespace clpack::sdk {
namespace {

// Enough to help, and few enough to read.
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

std::optional<std::string> take_define(Defines& defines, std::string_view name) {
  const auto found = defines.find(name);
  if (found == defines.end()) return std::nullopt;
  return std::move(defines.extract(found).mapped());
}

uint64_t take_constant(Defines& defines, const schema::Constant& constant) {
  const auto literal = take_define(defines, view(constant.name()));
  if (!literal) return constant.default_bits();
  const auto bits = parse_constant(constant.type(), *literal);
  if (!bits) {
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, "-D", view(constant.name()), '=', *literal,
         " is not a literal that fits the constant's type, ", constant_type_name(constant.type()));
  }
  return *bits;
}

const schema::Variant& take_variant(Options& options, const schema::Program& program) {
  Defines chosen;
  for (const schema::Define* define : items(program.defaults())) {
    chosen.emplace(view(define->name()), view(define->value()));
  }
  for (const std::string& name : options.undefined) chosen.erase(name);
  for (const flatbuffers::String* name : items(program.varying())) {
    if (auto value = take_define(options.defines, view(name))) chosen[name->str()] = *value;
  }
  const std::string wanted = format_defines(chosen);
  const schema::Variant* variant = Index::find_variant(program, wanted);
  if (variant == nullptr) {
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, "program '", view(program.name()), "' was not packed with ",
         wanted.empty() ? "no variant's defines" : concat("'", wanted, "'"), "; it has ",
         list_some(items(program.variants()), &schema::Variant::options));
  }
  return *variant;
}

std::string defines_mismatch(const Options& given, const schema::Settings& settings) {
  const auto packed_value = [&](std::string_view name) -> const flatbuffers::String* {
    for (const schema::Define* define : items(settings.defines())) {
      if (view(define->name()) == name) return define->value();
    }
    return nullptr;
  };
  for (const auto& [name, value] : given.defines) {
    const flatbuffers::String* packed = packed_value(name);
    if (packed == nullptr) return concat("it was packed without ", format_defines({{name, value}}));
    if (view(packed) != value) {
      return concat("it was packed with ", format_defines({{name, packed->str()}}), ", not ",
                    format_defines({{name, value}}));
    }
  }
  for (const std::string& name : given.undefined) {
    if (packed_value(name) != nullptr) return concat("it was packed with ", name, " defined");
  }
  return {};
}

std::string flags_mismatch(const Options& given, const schema::Settings& settings) {
  std::vector<std::string_view> packed;
  for (const flatbuffers::String* flag : items(settings.flags())) packed.push_back(view(flag));
  if (std::ranges::none_of(packed, [](auto flag) { return flag.starts_with("-cl-std="); })) {
    packed.emplace_back("-cl-std=CL1.2");
  }
  for (const std::string& flag : given.flags) {
    if (std::ranges::find(packed, flag) == packed.end()) {
      return concat("it was packed without ", flag, " (it has ", join(packed, " "), ")");
    }
  }
  return {};
}

std::string constants_mismatch(const Request& request, const schema::Entry& entry) {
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
  for (const schema::Entry* entry : items(request.variant->entries())) {
    std::string reason = options_mismatch(index, request, *entry);
    if (reason.empty()) return;
    reasons.insert(std::move(reason));
  }
  if (reasons.empty()) return;
  fail(CLPACK_ERROR_OPTIONS_MISMATCH, "the options do not match program '",
       view(request.program->name()), "': ", join(reasons, "; "));
}

}  // namespace

Request resolve_request(const Index& index, std::string_view name, std::string_view options) {
  Request request;
  request.program = index.find_program(name);
  if (request.program == nullptr) {
    fail(CLPACK_ERROR_NO_SUCH_PROGRAM, "the pack has no program '", name, "'; it has ",
         list_some(index.programs(), &schema::Program::name));
  }
  request.fixed = parse_options(options);
  for (const flatbuffers::String* ignored : items(request.program->ignored())) {
    take_define(request.fixed.defines, view(ignored));
  }
  for (const schema::Constant* constant : items(request.program->constants())) {
    request.constants.push_back(take_constant(request.fixed.defines, *constant));
  }
  request.variant = &take_variant(request.fixed, *request.program);
  require_matching_entry(index, request);
  return request;
}

std::string options_mismatch(const Index& index, const Request& request,
                             const schema::Entry& entry) {
  std::string reason = defines_mismatch(request.fixed, index.settings(entry));
  if (reason.empty()) reason = flags_mismatch(request.fixed, index.settings(entry));
  if (reason.empty()) reason = constants_mismatch(request, entry);
  return reason;
}

}  // namespace clpack::sdk
