#include "packer/manifest/program_keys.hpp"

#include <algorithm>
#include <set>

#include "packer/manifest/values.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/select/constants.hpp"

namespace clpack::packer {
namespace {

// Keeps the first of any equal values.
template <class T>
void drop_repeats(std::vector<T>& values) {
  std::set<T> seen;
  std::erase_if(values, [&](const T& value) { return !seen.insert(value).second; });
}

Strings read_sources(const Field& field) {
  Strings sources = read_strings(field);
  if (sources.empty() || std::ranges::count(sources, "") != 0) field.refuse("'source' is empty");
  const auto is_module = [](const std::string& name) { return name.ends_with(".spv"); };
  if (sources.size() > 1 && std::ranges::any_of(sources, is_module)) {
    field.refuse("a .spv file must be a program's only source");
  }
  return sources;
}

Strings read_axis(const Field& field) {
  Strings values;
  for (const Field& item : field.items(sdk::limits::kVariants)) {
    values.push_back(read_define_value(item));
  }
  if (values.empty()) field.refuse(fmt::format("'{}' lists no value", field.key()));
  drop_repeats(values);
  return values;
}

VariantSettings read_listed_variant(const Field& table) {
  table.allow_only({"options", "defines", "targets"});
  VariantSettings variant;
  variant.options = read_passed_options(table, &variant.include_folders);
  if (const auto field = table.find("targets")) {
    variant.targets = read_targets(*field, Patterns::kAllowed);
  }
  return variant;
}

schema::ConstantType read_constant_type(const Field& field) {
  std::vector<std::string_view> names;
  for (const schema::ConstantType type : schema::EnumValuesConstantType()) {
    names.push_back(sdk::constant_type_name(type));
    if (names.back() == field.text()) return type;
  }
  field.refuse(fmt::format("a constant cannot have the type '{}'; {}", field.text(),
                           suggestion(field.text(), names)));
}

ConstantSettings read_constant(const Field& table) {
  table.allow_only({"type", "default", "prebuild"});
  ConstantSettings settings;
  schema::ConstantT& constant = settings.constant;
  constant.name = checked_define_name(table, table.key());
  if (constant.name.ends_with(')')) table.refuse("a constant takes no parameters");
  constant.type = read_constant_type(table.require("type"));
  const auto bits_of = [&](const Field& field) {
    if (const auto bits = sdk::parse_constant(constant.type, field.literal())) return *bits;
    field.refuse(fmt::format("{} does not fit the constant {}, whose type is {}", field.literal(),
                             constant.name, sdk::constant_type_name(constant.type)));
  };
  const auto given_default = table.find("default");
  constant.mandatory = !given_default;
  if (given_default) constant.default_bits = bits_of(*given_default);
  if (const auto field = table.find("prebuild")) {
    for (const Field& item : field->items(kListLimit)) settings.prebuilt.push_back(bits_of(item));
  }
  drop_repeats(settings.prebuilt);
  return settings;
}

void add_constant(const Field& table, std::vector<ConstantSettings>& constants) {
  std::erase_if(constants, [&](const auto& other) { return other.constant.name == table.key(); });
  constants.push_back(read_constant(table));
  if (constants.size() > sdk::limits::kConstants) {
    table.refuse(
        fmt::format("a program is past the limit of {} constants", sdk::limits::kConstants));
  }
}

BinarySettings read_binary(const Field& table) {
  table.allow_only({"target", "file", "options", "defines"});
  const Field target = table.require("target");
  read_targets(target, Patterns::kRefused);
  Strings unused_folders;
  return {table.place(), target.text(), table.require("file").text(),
          read_passed_options(table, &unused_folders)};
}

std::array<uint32_t, 3> read_local_size(const Field& field) {
  constexpr uint64_t kLargest = 1 << 20;
  std::array<uint32_t, 3> size = {1, 1, 1};
  const std::vector<Field> items = field.items(size.size());
  if (items.empty()) field.refuse("a local size is one to three numbers, such as [16, 16]");
  std::ranges::transform(items, size.begin(), [](const Field& item) {
    return static_cast<uint32_t>(item.number(1, kLargest));
  });
  return size;
}

template <class T>
void replace_list(const std::optional<Field>& field, std::vector<T>& list,
                  T (*read)(const Field&)) {
  if (!field) return;
  list.clear();
  for (const Field& item : field->items(kListLimit)) list.push_back(read(item));
}

// A program has one include path, which serves all its variants.
void add_variants_folders(const Field& table, ProgramSettings& program) {
  Strings folders;
  for (const VariantSettings& variant : program.listed_variants) {
    if (folders.empty()) folders = variant.include_folders;
    if (variant.include_folders.empty() || variant.include_folders == folders) continue;
    table.refuse("-I cannot differ between variants: make a program for each set of folders");
  }
  program.include_folders.insert(program.include_folders.end(), folders.begin(), folders.end());
  drop_repeats(program.include_folders);
}

ObjectSettings read_object(const Field& table) {
  table.allow_only({"source", "include"});
  const Field source = table.require("source");
  ObjectSettings object{read_sources(source), {}};
  if (object.sources[0].ends_with(".spv")) source.refuse("an object must be OpenCL C");
  if (const auto field = table.find("include")) object.include_folders = read_strings(*field);
  return object;
}

void read_shared_keys(const Field& table, ProgramSettings& program) {
  if (const auto field = table.find("source")) program.sources = read_sources(*field);

  // A program's own folders are searched before those of [defaults].
  Strings folders;
  if (const auto field = table.find("include")) folders = read_strings(*field);
  program.compile.override_with(read_compile_settings(table, &folders));
  program.include_folders.insert(program.include_folders.begin(), folders.begin(), folders.end());
  drop_repeats(program.include_folders);

  if (const auto field = table.find("variants")) {
    for (const Field& axis : field->members()) {
      program.axes[checked_define_name(axis, axis.key())] = read_axis(axis);
    }
  }
  if (const auto field = table.find("constants")) {
    for (const Field& constant : field->members()) add_constant(constant, program.constants);
  }
  if (const auto field = table.find("ignore_defines")) {
    for (const Field& item : field->items(kListLimit)) {
      program.ignored.push_back(checked_define_name(item, item.text()));
    }
    drop_repeats(program.ignored);
    std::ranges::sort(program.ignored);
  }
  replace_list(table.find("variant"), program.listed_variants, read_listed_variant);
  add_variants_folders(table, program);
  if (const auto field = table.find("variants_of")) program.variants_of = field->text();
  replace_list(table.find("binaries"), program.binaries, read_binary);
  replace_list(table.find("local_sizes"), program.local_sizes, read_local_size);
  if (const auto field = table.find("argument_info")) program.argument_info = field->boolean();
  if (const auto field = table.find("targets")) {
    program.targets = read_targets(*field, Patterns::kAllowed);
  }
}

}  // namespace

void read_program_keys(const Field& table, ProgramSettings& program) {
  table.allow_only({"source", "object", "include", "options", "implied", "defines", "variants",
                    "variant", "constants", "ignore_defines", "binaries", "local_sizes",
                    "argument_info", "extensions", "targets", "variants_of"});
  read_shared_keys(table, program);
  const auto objects = table.find("object");
  if (!objects) return;
  if (table.find("source")) objects->refuse("a program has either 'source' or [[object]] tables");
  replace_list(objects, program.objects, read_object);
  program.sources.clear();
  for (const ObjectSettings& object : program.objects) {
    program.sources.insert(program.sources.end(), object.sources.begin(), object.sources.end());
  }
}

void read_library_keys(const Field& table, ProgramSettings& library) {
  table.allow_only({"source", "header", "include", "options", "implied", "defines", "variants",
                    "variant", "variants_of", "constants", "extensions"});
  const Field source = table.require("source");
  read_shared_keys(table, library);
  if (library.sources.size() != 1 || library.is_spirv()) {
    source.refuse("a library is one file of OpenCL C, which may include others");
  }
  library.is_library = true;
  if (const auto field = table.find("header")) library.header = field->text();
  // It is always built together with its caller, from its translation.
  library.targets = {"spirv"};
  for (VariantSettings& variant : library.listed_variants) variant.targets.reset();
  library.binaries.clear();
  library.objects.clear();
}

}  // namespace clpack::packer
