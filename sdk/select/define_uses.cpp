#include "sdk/select/define_uses.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::sdk {

uint32_t name_hash(ByteView recipe, std::string_view name) {
  const Digest digest = sha256(join_bytes({bytes_of("clpack/3 name"), recipe, bytes_of(name)}));
  return from_little_endian<uint32_t>(ByteView(digest).first(sizeof(uint32_t)));
}

bool is_compilers_name(std::string_view name) {
  const std::initializer_list<std::string_view> prefixes = {
      "__", "cl_", "cles_", "_cl_", "CL_", "CLK_", "_CL_", "POCL_", "LLVM_", "CLANG_"};
  // The headers build their other types from these: a define of `float` changes `float4`.
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); }) ||
         is_one_of(name,
                   {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                    "half", "float", "double", "signed", "unsigned", "size_t", "true", "false"});
}

std::pair<std::string_view, std::string_view> split_header_path(std::string_view value) {
  value = trim(value, "\"<>");
  const size_t start = value.find_last_of("/\\") + 1;
  return {value.substr(0, start), value.substr(start)};
}

DefineUse DefineUses::of(const std::string& name) {
  const auto found = known_.find(name);
  return (found != known_.end() ? found->second : known_[name] = {look_up(name)}).use;
}

DefineUse DefineUses::look_up(std::string_view name) const {
  if (name.starts_with(kReachPrefix)) {
    const bool is_unread =
        look_up(name.substr(name.rfind(kReachPrefix) + kReachPrefix.size())) == DefineUse::kNone;
    return is_unread ? DefineUse::kNone : DefineUse::kValue;
  }
  // Any other character makes it a flag, or a define such as -DA-B, which a compiler takes for A.
  if (!program_.ignores_unread() || program_.recipe() == nullptr || is_compilers_name(name) ||
      !std::ranges::all_of(name, is_identifier_letter)) {
    return DefineUse::kValue;
  }
  const uint32_t hash = name_hash(bytes_of(*program_.recipe()), name);
  const auto is_in = [&](const flatbuffers::Vector<uint32_t>* list) {
    return std::find(items(list).begin(), items(list).end(), hash) != items(list).end();
  };
  if (is_in(program_.read_names())) return DefineUse::kValue;
  if (is_in(program_.path_names())) return DefineUse::kPath;
  return is_in(program_.folder_names()) ? DefineUse::kFolder : DefineUse::kNone;
}

NamedOptions DefineUses::essential(NamedOptions options) {
  std::erase_if(options, [&](const auto& named) {
    return named.second.starts_with('-') && of(named.first) == DefineUse::kNone;
  });
  for (auto& [name, option] : options) {
    const DefineUse use = of(name);
    if (use == DefineUse::kValue || !option.starts_with(concat("-D", name, '='))) continue;
    const Defines defines = parse_options(option).defines;
    const std::string_view file = split_header_path(defines.begin()->second).second;
    option = format_defines({{name, use == DefineUse::kPath ? concat(".../", file) : "..."}});
  }
  return options;
}

}  // namespace clpack::sdk
