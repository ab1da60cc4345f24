#include "packer/targets/spirv/strip.hpp"

#include <algorithm>
#include <set>
#include <spirv-tools/optimizer.hpp>
#include <spirv/unified1/spirv.hpp11>

#include "packer/compiler/compiler.hpp"
#include "packer/support/symbols.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/constants.hpp"
#include "sdk/spirv/module_edit.hpp"
#include "sdk/spirv/optional_fma.hpp"

namespace clpack::packer {
namespace {

using sdk::spirv::Decoration;
using sdk::spirv::Instruction;
using sdk::spirv::ModuleEdit;
using sdk::spirv::Op;

bool has_linkage(const Instruction& instruction, spv::LinkageType type) {
  return instruction.decorates_with(Decoration::LinkageAttributes) &&
         instruction.has(instruction.operand_count() - 1, type);
}

// What __attribute__((annotate)) leaves on a value or on a struct's member.
bool is_annotation(const Instruction& instruction) {
  const auto opcode = static_cast<spv::Op>(instruction.opcode());
  return (opcode == spv::Op::OpDecorate && instruction.has(1, spv::Decoration::UserSemantic)) ||
         (opcode == spv::Op::OpMemberDecorate && instruction.has(2, spv::Decoration::UserSemantic));
}

// Removes the names that SPIRV-Tools would keep: those of exported functions and of opaque types,
// and the text of annotations. The exception is a kernel's body, which some generators export under
// the kernel's own name.
SpirvWords without_lasting_names(const SpirvWords& words) {
  std::set<std::string_view> kernels;
  for (const auto& [id, name] : spirv_entry_points(words)) kernels.insert(name);
  ModuleEdit edit(bytes_of(words));
  for (const Instruction instruction : instructions_of(words)) {
    const bool is_export = has_linkage(instruction, spv::LinkageType::Export) ||
                           has_linkage(instruction, spv::LinkageType::LinkOnceODR);
    if ((is_export && !kernels.contains(instruction.text(2))) || is_annotation(instruction)) {
      edit.remove(instruction);
    }
    // Drivers know their own types by these names.
    if (instruction.opcode() == Op::TypeOpaque && !instruction.text(1).starts_with("opencl.")) {
      const uint32_t id = instruction.operand(0);
      edit.add_before(instruction, Op::TypeOpaque,
                      ModuleEdit::with_text({id}, fmt::format("_t{}", id)));
      edit.remove(instruction);
    }
  }
  return words_of(edit.result());
}

// The validator accepts imported functions, but drivers refuse them.
void refuse_spirv_imports(const SpirvWords& words) {
  SpirvNames imports;
  std::set<uint32_t> builtins;
  for (const Instruction instruction : instructions_of(words)) {
    if (has_linkage(instruction, spv::LinkageType::Import)) {
      imports.emplace(instruction.operand(0), instruction.text(2));
    }
    if (instruction.decorates_with(Decoration::BuiltIn)) builtins.insert(instruction.operand(0));
  }
  std::set<std::string> names;
  for (const auto& [id, symbol] : imports) {
    const std::vector<std::string_view> parts = mangled_names(symbol);
    if (!builtins.contains(id)) names.emplace(parts.empty() ? symbol : parts.front());
  }
  if (names.empty()) return;
  throw CompileError("used, but neither defined by the program nor built into SPIR-V: " +
                     sdk::join(names, ", "));
}

bool is_type_of(const Instruction& type, const schema::ConstantT& constant) {
  if (constant.type == schema::ConstantType::Bool) return type.opcode() == Op::TypeBool;
  return type.opcode() == (sdk::is_real(constant.type) ? Op::TypeFloat : Op::TypeInt) &&
         type.has(1, sdk::constant_size(constant.type) * 8);
}

// The words of each of the job's constants that the module has, by specialization id.
std::unordered_map<uint32_t, SpirvWords> spirv_constant_values(const SpirvWords& words,
                                                               const Job& job) {
  std::map<uint32_t, uint32_t> positions;
  std::map<uint32_t, Instruction> types;
  std::unordered_map<uint32_t, SpirvWords> values;
  for (const Instruction instruction : instructions_of(words)) {
    const Op opcode = instruction.opcode();
    if (instruction.decorates_with(Decoration::SpecId) &&
        instruction.operand(2) < job.constants.size()) {
      positions[instruction.operand(0)] = instruction.operand(2);
    }
    if (opcode >= Op::TypeBool && opcode <= Op::TypeFloat)
      types[instruction.operand(0)] = instruction;
    if (opcode < Op::SpecConstantTrue || opcode > Op::SpecConstant ||
        !positions.contains(instruction.operand(1)))
      continue;
    const uint32_t id = positions[instruction.operand(1)];
    const schema::ConstantT& constant = job.constants[id];
    if (!is_type_of(types[instruction.operand(0)], constant)) {
      fail("the constant {} is {}, but the module's specialization constant {} is not",
           constant.name, sdk::constant_type_name(constant.type), id);
    }
    const uint64_t bits = job.constant_bits ? job.constant_bits->at(id) : constant.default_bits;
    values[id] = {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32U)};
    values[id].resize(sdk::constant_size(constant.type) > 4 ? 2 : 1);
  }
  return values;
}

SpirvWords run_strip_passes(const SpirvWords& words, const Job& job) {
  std::string messages;
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer(collect_spirv_messages(messages));
  optimizer.RegisterPass(spvtools::CreateStripDebugInfoPass())
      .RegisterPass(spvtools::CreateStripNonSemanticInfoPass())
      .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
      .RegisterPass(
          spvtools::CreateSetSpecConstantDefaultValuePass(spirv_constant_values(words, job)));
  if (job.constant_bits) optimizer.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass());
  optimizer.RegisterPass(spvtools::CreateCompactIdsPass());

  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  SpirvWords stripped;
  if (!optimizer.Run(words.data(), words.size(), &stripped, options)) {
    throw CompileError("the SPIR-V could not be stripped: " + messages);
  }
  return stripped;
}

// Adds the little of the debug section that drivers need. Intel's drivers need the language and
// version of OpSource. Clover crashes on a function without a name, unless it is an entry point,
// which must have none.
SpirvWords with_debug_section(const SpirvWords& stripped, const SpirvWords& original) {
  constexpr std::array kBeforeDebug = {Op::Capability,     Op::Extension,  Op::ExtInstImport,
                                       Op::MemoryModel,    Op::EntryPoint, Op::ExecutionMode,
                                       Op::ExecutionModeId};
  const sdk::spirv::Module module = instructions_of(stripped);
  const auto place = std::ranges::find_if(module, [&](const Instruction& instruction) {
    return std::ranges::count(kBeforeDebug, instruction.opcode()) == 0;
  });
  if (place == module.end()) return stripped;
  ModuleEdit edit(bytes_of(stripped));
  bool has_optional_fma = false;
  bool has_source = false;
  for (const Instruction instruction : instructions_of(original)) {
    if (instruction.opcode() == Op::Source && !std::exchange(has_source, true)) {
      edit.add_before(*place, Op::Source, {instruction.operand(0), instruction.operand(1)});
    }
    has_optional_fma = has_optional_fma || (instruction.opcode() == Op::SourceExtension &&
                                            instruction.text(0) == sdk::spirv::kOptionalFma);
  }
  if (has_optional_fma) {
    edit.add_before(*place, Op::SourceExtension,
                    ModuleEdit::with_text({}, sdk::spirv::kOptionalFma));
  }

  const SpirvNames entry_points = spirv_entry_points(stripped);
  SpirvNames exported;
  size_t count = 0;
  for (const Instruction instruction : instructions_of(stripped)) {
    if (has_linkage(instruction, spv::LinkageType::Export)) {
      exported.emplace(instruction.operand(0), instruction.text(2));
    }
    if (instruction.opcode() != Op::Function || entry_points.contains(instruction.operand(1)))
      continue;
    const uint32_t id = instruction.operand(1);
    const std::string name =
        exported.contains(id) ? std::string(exported[id]) : fmt::format("__f{}", ++count);
    edit.add_before(*place, Op::Name, ModuleEdit::with_text({id}, name));
  }
  return words_of(edit.result());
}

}  // namespace

SpirvWords strip_spirv_names(const SpirvWords& original, const Job& job) {
  const SpirvWords stripped = run_strip_passes(without_lasting_names(original), job);
  refuse_spirv_imports(stripped);
  return with_debug_section(stripped, original);
}

SpirvNames spirv_entry_points(const SpirvWords& words) {
  SpirvNames names;
  for (const Instruction instruction : instructions_of(words)) {
    if (instruction.opcode() == Op::EntryPoint)
      names.emplace(instruction.operand(1), instruction.text(2));
  }
  return names;
}

spvtools::MessageConsumer collect_spirv_messages(std::string& messages) {
  return
      [&messages](spv_message_level_t /*level*/, const char* /*source*/,
                  const spv_position_t& /*position*/, const char* message) { messages += message; };
}

}  // namespace clpack::packer
