#include "packer/build/import_checks.hpp"

#include <algorithm>
#include <set>

#include "packer/support/files.hpp"
#include "sdk/base/text.hpp"
#include "sdk/spirv/reader.hpp"

namespace clpack::packer {
namespace {

using CompiledEntries = std::vector<const EntryDraft*>;

// Targets can differ in their kernels, so the binary needs only all those of any one compiled
// entry.
std::set<std::string> missing_kernels(const EntryDraft& imported, const CompiledEntries& compiled) {
  std::set<std::string> missing;
  for (const EntryDraft* reference : compiled) {
    missing.clear();
    for (const auto& kernel : reference->kernels.kernels) missing.insert(kernel->name);
    for (const auto& kernel : imported.kernels.kernels) missing.erase(kernel->name);
    if (missing.empty()) break;
  }
  return missing;
}

// The positions of the constants that a load can set in the entry's payload.
std::set<uint32_t> settable_constants(const EntryDraft& entry) {
  std::set<uint32_t> positions;
  for (const schema::Patch& patch : entry.patches) positions.insert(patch.constant());
  if (entry.target.form != schema::Form::Spirv) return positions;
  const Bytes bytes = read_bytes(entry.payload.path);
  for (const sdk::spirv::Instruction instruction : sdk::spirv::Module(bytes)) {
    if (instruction.decorates_with(sdk::spirv::Decoration::SpecId))
      positions.insert(instruction.operand(2));
  }
  return positions;
}

// An entry without built-in values is loaded for any value of a constant. If its payload has no
// place for that constant, the value would be silently ignored.
std::set<std::string> missing_constants(const ProgramSettings& program, const EntryDraft& imported,
                                        const CompiledEntries& compiled) {
  std::set<std::string> missing;
  if (program.constants.empty() || !imported.constants.empty()) return missing;
  const std::set<uint32_t> taken = settable_constants(imported);
  for (const EntryDraft* reference : compiled) {
    for (const uint32_t position : settable_constants(*reference)) {
      if (position >= program.constants.size() || taken.contains(position)) continue;
      missing.insert(program.constants[position].constant.name);
    }
  }
  return missing;
}

// The union of the entries' ConstantUses: it refuses every spelling that any entry refuses.
std::vector<schema::ConstantUse> all_constant_uses(const CompiledEntries& compiled) {
  std::vector<schema::ConstantUse> all;
  for (const EntryDraft* entry : compiled) {
    const std::vector<schema::ConstantUse>& uses = entry->kernels.constant_uses;
    all.resize(std::max(all.size(), uses.size()));
    for (size_t i = 0; i < uses.size(); ++i) {
      all[i] = {all[i].refused_types() | uses[i].refused_types(),
                std::max(all[i].least_precedence(), uses[i].least_precedence())};
    }
  }
  return all;
}

// A binary gives only its kernels' names. The rest is as the compiler found it in the source.
void copy_descriptions(const schema::KernelSetT& compiled, schema::KernelSetT& imported) {
  imported.reads_line = compiled.reads_line;
  std::map<std::string_view, const schema::KernelT*> by_name;
  for (const auto& kernel : compiled.kernels) by_name[kernel->name] = kernel.get();
  for (const auto& kernel : imported.kernels) {
    const auto found = by_name.find(kernel->name);
    if (found != by_name.end()) *kernel = *found->second;
  }
}

}  // namespace

void check_imports(const ProgramPlan& program, std::vector<std::vector<EntryDraft>>& entries) {
  const std::vector<Task>& tasks = program.tasks;
  std::map<const VariantPlan*, CompiledEntries> compiled;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].binary != nullptr) continue;
    for (const EntryDraft& entry : entries[i]) compiled[tasks[i].variant].push_back(&entry);
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].binary == nullptr) continue;
    EntryDraft& imported = entries[i].front();
    const CompiledEntries& references = compiled[tasks[i].variant];
    if (const auto kernels = missing_kernels(imported, references); !kernels.empty()) {
      fail("{}: it lacks these of the program's kernels: {}", program.describe(tasks[i]),
           sdk::join(kernels, ", "));
    }
    const auto constants = missing_constants(*program.settings, imported, references);
    if (!constants.empty()) {
      fail(
          "{}: the source uses the constant {}, and the binary has no place to set it. Give the "
          "value that it was built with in its 'defines'",
          program.describe(tasks[i]), sdk::join(constants, " and "));
    }
    imported.kernels.constant_uses = all_constant_uses(references);
    if (!references.empty()) copy_descriptions(references[0]->kernels, imported.kernels);
  }
}

}  // namespace clpack::packer
