#include "packer/manifest/manifest.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "packer/manifest/borrowed_variants.hpp"
#include "packer/manifest/program_keys.hpp"
#include "packer/manifest/values.hpp"
#include "packer/support/files.hpp"
#include "packer/targets/kinds.hpp"
#include "sdk/base/limits.hpp"

namespace clpack::packer {
namespace {

sdk::PackLabel read_label(const Field& root) {
  sdk::PackLabel label;
  const Field product = root.require("product");
  label.product = checked_name(product, product.text(), "the product's name");
  if (const auto field = root.find("release")) {
    label.release = field->number(0, std::numeric_limits<int64_t>::max());
  }
  if (const auto field = root.find("interface")) {
    label.interface_number =
        static_cast<uint32_t>(field->number(1, std::numeric_limits<uint32_t>::max()));
  }
  return label;
}

std::map<std::string, Path> read_tools(const Field& table, const Path& root) {
  std::map<std::string, Path> tools;
  table.allow_only(
      {"clang", "llvm", "ptxas", "libdevice", "lld", "rocm_device_libs", "amd_clang", "ocloc"});
  for (const Field& tool : table.members()) {
    // A bare name is left to be found on PATH.
    const Path path = tool.text();
    tools[tool.key()] = path.has_parent_path() ? root / path : path;
  }
  return tools;
}

TargetRule read_target_rule(const Field& table) {
  TargetRule rule;
  rule.place = table.place();
  rule.pattern = checked_name(table, table.key(), "a target");
  if (const auto problem = target_pattern_problem(rule.pattern)) table.refuse(*problem);
  table.allow_only({"defines", "options", "implied", "extensions", "min_driver", "allow_names"});
  rule.compile = read_compile_settings(table, nullptr);
  if (const auto field = table.find("min_driver")) {
    rule.min_driver = field->literal();
    if (rule.min_driver.find_first_not_of("0123456789.") != std::string::npos ||
        rule.min_driver.find_first_not_of('.') != 0) {
      field->refuse("'min_driver' must be numbers with dots, such as \"535.104\"");
    }
  }
  if (const auto field = table.find("allow_names")) rule.allow_names = field->boolean();
  return rule;
}

std::vector<ProgramSettings> read_programs(const Field& root) {
  ProgramSettings defaults;
  if (const auto table = root.find("defaults")) read_program_keys(*table, defaults);

  std::vector<ProgramSettings> programs;
  uint64_t variants = 0;
  const auto count_variants = [&](const Field& table, const ProgramSettings& program) {
    variants += program.combination_count() + program.listed_variants.size();
    if (variants > sdk::limits::kEntries) {
      table.refuse(fmt::format("with program '{}', the variants are past the limit of {} in a pack",
                               program.name, sdk::limits::kEntries));
    }
  };
  std::vector<Field> members;
  std::set<std::string> names;
  for (const auto& [key, read_keys] :
       {std::pair("programs", &read_program_keys), {"libraries", &read_library_keys}}) {
    const auto tables = root.find(key);
    for (const Field& table : tables ? tables->members() : std::vector<Field>()) {
      ProgramSettings& program = programs.emplace_back(defaults);
      program.name = checked_name(table, table.key(), "a program's name");
      if (!names.insert(program.name).second) {
        table.refuse(fmt::format("'{}' names both a program and a library", program.name));
      }
      program.place = table.place();
      read_keys(table, program);
      check_program(table, program);
      count_variants(table, program);
      members.push_back(table);
    }
  }
  for (size_t i = 0; i < programs.size(); ++i) {
    const Field& table = members[i];
    ProgramSettings& program = programs[i];
    if (!program.variants_of) continue;
    variants -= program.combination_count() + program.listed_variants.size();
    borrow_variants(table, program, programs);
    check_program(table, program);
    count_variants(table, program);
  }
  if (programs.empty()) {
    root.refuse("the manifest has no program: add [programs.NAME] with source = \"FILE.cl\"");
  }
  std::ranges::sort(programs, {}, &ProgramSettings::name);
  return programs;
}

void check_manifest_size(uintmax_t size, const Path& path) {
  if (size > kManifestSizeLimit) {
    fail("{} is past the limit of {} bytes for a manifest", path.native(), kManifestSizeLimit);
  }
}

Manifest parse_manifest_at(std::string_view text, const Path& shown, const Path& path) {
  check_manifest_size(text.size(), shown);
  const TomlDocument document(text, shown.native());
  const Field root = document.root();
  root.allow_only({"product", "release", "interface", "targets", "defaults", "programs",
                   "libraries", "target", "tools"});

  Manifest manifest;
  manifest.path = path;
  manifest.label = read_label(root);
  if (const auto field = root.find("targets")) {
    manifest.targets = read_targets(*field, Patterns::kRefused);
  }
  if (const auto table = root.find("tools")) manifest.tools = read_tools(*table, manifest.root());
  if (const auto tables = root.find("target")) {
    for (const Field& table : tables->members()) manifest.rules.push_back(read_target_rule(table));
  }
  manifest.programs = read_programs(root);
  return manifest;
}

}  // namespace

Manifest parse_manifest(std::string_view text, const Path& path) {
  return parse_manifest_at(text, path, path);
}

Manifest read_manifest(const Path& path) {
  std::error_code error;
  if (const uintmax_t size = std::filesystem::file_size(path, error); !error) {
    check_manifest_size(size, path);
  }
  const std::string text = read_text(path);
  const Path folder = std::filesystem::canonical(std::filesystem::absolute(path).parent_path());
  return parse_manifest_at(text, path, folder / path.filename());
}

}  // namespace clpack::packer
