#include "packer/plan/description.hpp"

#include <algorithm>

#include "packer/plan/target_rules.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/select/header_digests.hpp"
#include "sdk/select/request.hpp"

namespace clpack::packer {
namespace {

void hash_words(sdk::FieldHash& hash, const Strings& words) {
  hash.add(words.size());
  for (const std::string& word : words) hash.add(word);
}

void hash_extensions(sdk::FieldHash& hash, const std::optional<Strings>& extensions) {
  hash_words(hash.add(extensions ? "pinned" : ""), extensions.value_or(Strings()));
}

void hash_settings(sdk::FieldHash& hash, const CompileSettings& settings) {
  hash.add(sdk::format_options(settings.passed)).add(sdk::format_options(settings.implied));
  hash_extensions(hash, settings.extensions);
}

void hash_constant(sdk::FieldHash& hash, const schema::ConstantT& constant) {
  hash.add(constant.name).add(static_cast<uint64_t>(constant.type)).add(constant.default_bits);
}

schema::Digest to_schema_digest(const Digest& digest) {
  return {flatbuffers::span<const uint8_t, sizeof(Digest)>(digest.data(), digest.size())};
}

// Sorted by hash, so that their order reveals nothing about the options' names.
std::vector<schema::Digest> implied_digests(const ProgramPlan& program,
                                            const sdk::NamedOptions& options) {
  std::set<Digest> sorted;
  for (const auto& [name, option] : options) {
    sorted.insert(sdk::implied_digest(program.recipe, option));
  }
  std::vector<schema::Digest> digests(sorted.size());
  std::ranges::transform(sorted, digests.begin(), to_schema_digest);
  return digests;
}

// The implied values of options that also choose a variant. Passing one is the same as omitting it.
sdk::NamedOptions varying_defaults(const ProgramSettings& program, const PassedOptions& passed) {
  sdk::NamedOptions defaults = program.compile.implied;
  const auto language = passed.find("-cl-std");
  if (language != passed.end() && !language->second.contains(sdk::kDefaultLanguage)) {
    defaults.emplace(language->first, sdk::kDefaultLanguage);
  }
  std::erase_if(defaults, [&](const auto& named) { return !passed.contains(named.first); });
  return defaults;
}

// The folders that lead from an include folder to a header. The root has an empty name.
std::set<Digest> include_folder_digests(const ProgramInputs& inputs) {
  std::set<Digest> digests;
  const auto add_folders_of = [&](const Path& name, bool may_lead_out) {
    for (const Path& folder : name.parent_path()) {
      if (folder == "." || (!may_lead_out && (folder == ".." || folder == "/"))) continue;
      digests.insert(sdk::header_name_digest(folder.native()));
    }
  };
  for (const auto* list : {&inputs.files, &inputs.headers}) {
    for (const NamedFile& named : *list) {
      for (const std::string& name : named.file->scan.names) add_folders_of(name, true);
    }
  }
  // A macro may make a header's name. This one is relative to the manifest.
  for (const NamedFile& header : inputs.headers) add_folders_of(header.name, false);
  return digests;
}

// What the drop-in knows the program's files by.
void describe_texts(const ProgramInputs& inputs, schema::ProgramT& description) {
  for (const auto& [file, name] : inputs.files) {
    if (!file->is_text) continue;
    const auto& [size, sums] = file->text.fingerprint;
    description.texts.emplace_back(size, flatbuffers::span<const uint32_t, 4>(sums));
    description.text_lengths.push_back(file->text.length);
    if (inputs.mentions_line) description.line_layouts.push_back(file->line_layout);
  }
  for (const auto& [file, name] : inputs.headers) {
    description.includes.emplace_back(
        to_schema_digest(sdk::header_name_digest(name)),
        to_schema_digest(sdk::header_text_digest(file->text.fingerprint)));
  }
  for (const Digest& folder : include_folder_digests(inputs)) {
    description.include_folders.push_back(to_schema_digest(folder));
  }
}

}  // namespace

Digest program_recipe(const Manifest& manifest, const ProgramPlan& program) {
  const ProgramSettings& settings = *program.settings;
  sdk::FieldHash hash("clpack recipe");
  hash.add(program.inputs.files.size());
  for (const NamedFile& named : program.inputs.files) hash.add(named.file->digest);
  for (const ObjectSettings& object : settings.objects) hash.add(object.sources.size());
  if (settings.is_library) hash.add("library").add(settings.header);
  hash_settings(hash, settings.compile);
  hash.add(program.variants.size());
  for (const VariantPlan& variant : program.variants) hash.add(variant.key);
  hash.add(program.constants.size());
  for (const auto& constant : program.constants) hash_constant(hash, constant.constant);
  hash_words(hash, settings.ignored);
  for (const Task& task : program.tasks) {
    if (task.binary == nullptr) continue;
    hash.add(task.binary->target).add(sdk::format_options(task.binary->options));
    hash.add(task.binary_file->digest);
  }
  hash.add(settings.argument_info ? "arguments" : "");
  for (const TargetRule& rule : manifest.rules) {
    hash_settings(hash.add(rule.pattern).add(rule.min_driver), rule.compile);
    hash.add(rule.allow_names ? "allow_names" : "").add(rule.allow_names == true ? "true" : "");
  }
  return hash.finish();
}

schema::ProgramT describe_program(const Manifest& manifest, const ProgramPlan& program) {
  const ProgramSettings& settings = *program.settings;
  schema::ProgramT description;
  description.name = settings.name;
  const PassedOptions passed = all_passed_options(manifest.rules, settings);
  for (const auto& [name, options] : passed) description.varying.push_back(name);
  description.implied = implied_digests(program, varying_defaults(settings, passed));
  description.exact_undefines = true;
  const std::set<std::string> by_target = target_option_names(manifest.rules);
  description.target_options.assign(by_target.begin(), by_target.end());
  description.ignored = settings.ignored;
  for (const auto& constant : program.constants) {
    description.constants.push_back(std::make_unique<schema::ConstantT>(constant.constant));
  }
  description.recipe = std::make_unique<schema::Digest>(to_schema_digest(program.recipe));
  describe_texts(program.inputs, description);
  if (settings.is_library) {
    description.library = std::make_unique<schema::LibraryT>(describe_library(program.inputs));
  }
  return description;
}

schema::SettingsT describe_settings(const ProgramPlan& program, const Task& task) {
  schema::SettingsT settings;
  settings.flags = program.job(task).flags;
  sdk::NamedOptions macros = program.implied_options(task);
  std::erase_if(macros, [](const auto& named) { return named.first.starts_with('-'); });
  settings.implied = implied_digests(program, macros);
  return settings;
}

Digest job_digest(const Job& job) {
  sdk::FieldHash hash("clpack job");
  hash.add(job.program).add(job.argument_info ? "arguments" : "");
  hash.add(sdk::format_defines(job.defines));
  hash_words(hash, job.undefined);
  hash_words(hash, job.flags);
  hash_words(hash, job.object_options);
  hash_extensions(hash, job.extensions);
  hash.add(job.constants.size());
  for (const schema::ConstantT& constant : job.constants) hash_constant(hash, constant);
  hash.add(job.constant_bits ? "built in" : "");
  for (const uint64_t bits : job.constant_bits.value_or(std::vector<uint64_t>())) hash.add(bits);
  for (const auto& size : job.local_sizes) hash.add(size[0]).add(size[1]).add(size[2]);
  return hash.finish();
}

}  // namespace clpack::packer
