#include "sdk/translate/module_index.hpp"

#include <bit>
#include <unordered_set>

#include "sdk/spirv/library_names.hpp"
#include "sdk/spirv/opencl_std.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/translate/text.hpp"

namespace clpack::sdk::translate {
namespace {

// From the SPIR-V specification.
constexpr uint32_t kAddressingPhysical64 = 2;
constexpr uint32_t kLanguageOpenClC = 3;
constexpr size_t kUniversalIdBound = 4'194'303;

InstructionSet instruction_set_named(std::string_view name) {
  if (name == spirv::opencl_std::kSetName) return InstructionSet::opencl;
  const bool is_debug_info =
      name.starts_with("NonSemantic.") || contains(name, "DebugInfo") || name == "SPIRV.debug";
  return is_debug_info ? InstructionSet::debug_info : InstructionSet::other;
}

void add_to_function(Function& function, const Instruction& instruction) {
  const ByteView before = function.body.bytes();
  if (before.empty() && instruction.opcode() == Op::FunctionParameter) {
    function.parameters.push_back(instruction);
  } else if (!before.empty() || instruction.opcode() == Op::Label) {
    const uint8_t* start = before.empty() ? instruction.bytes().data() : before.data();
    function.body = spirv::Instructions({start, before.size() + instruction.bytes().size()});
  }
  if (const auto callee = spirv::function_called_by(instruction)) {
    function.callees.push_back(*callee);
  }
}

// Finds out whether a module computes with halves or only stores them. The capability Float16
// should say so, but the tool llvm-spirv can leave it out.
struct HalfIds {
  void note_global(const Instruction& instruction) {
    const Op opcode = instruction.opcode();
    if ((opcode == Op::TypeFloat && instruction.has(1, 16)) ||
        (opcode == Op::TypeVector && types.contains(instruction.operand(1)))) {
      types.insert(instruction.operand(0));
    } else if (spirv::declares_constant(opcode) && types.contains(instruction.operand(0))) {
      constants.insert(instruction.operand(1));
    }
  }

  // Some instructions can take a constant half and give another type.
  bool are_computed_by(const Instruction& instruction) const {
    const Op opcode = instruction.opcode();
    const auto takes_half = [&](size_t index) {
      return constants.contains(instruction.operand_or(index, 0));
    };
    if (types.contains(instruction.operand_or(0, 0))) return true;
    if (opcode == Op::SpecConstantOp) return takes_half(3);
    if (opcode == Op::ExtInst) return takes_half(4);
    return (opcode == Op::ImageWrite ||
            (opcode >= Op::ConvertFToU && opcode <= Op::FUnordGreaterThanEqual)) &&
           takes_half(2);
  }

  std::unordered_set<uint32_t> types;
  std::unordered_set<uint32_t> constants;
};

}  // namespace

ModuleIndex::ModuleIndex(ByteView bytes) : bytes_(bytes) {
  Function* function = nullptr;
  HalfIds halves;
  for (const Instruction instruction : spirv::Module(bytes)) {
    if (function == nullptr) halves.note_global(instruction);
    if ((function != nullptr || instruction.opcode() == Op::SpecConstantOp) &&
        halves.are_computed_by(instruction)) {
      computes_with_half = true;
    }
    if (instruction.opcode() == Op::Function) {
      const auto [added, is_new] = functions_.try_emplace(instruction.operand(1));
      if (!is_new || function != nullptr) fail_malformed();
      function = &added->second;
      function->definition = instruction;
    } else if (instruction.opcode() == Op::FunctionEnd) {
      function = nullptr;
    } else if (function != nullptr) {
      add_to_function(*function, instruction);
    } else {
      read_global(instruction);
    }
  }
  if (function != nullptr) fail_malformed();
  resolve_alignment_ids();
}

// An AlignmentId names a constant, which the module defines after all decorations.
void ModuleIndex::resolve_alignment_ids() {
  for (auto& [id, target] : decorations_) {
    if (target.alignment_id == 0) continue;
    const auto alignment = constant_bits(target.alignment_id);
    if (!alignment) unsupported("an alignment computed from specialization constants");
    target.alignment = std::bit_floor(static_cast<uint32_t>(*alignment));
  }
}

void ModuleIndex::read_global(const Instruction& instruction) {
  const Op opcode = instruction.opcode();
  switch (opcode) {
    case Op::MemoryModel:
      if (!instruction.has(0, kAddressingPhysical64)) unsupported("addresses that are not 64-bit");
      return;
    case Op::Source:
      if (instruction.has(0, kLanguageOpenClC)) source_version = instruction.operand(1);
      return;
    case Op::SourceExtension:
      has_optional_fma = has_optional_fma || instruction.text(0) == spirv::kOptionalFma;
      return;
    case Op::EntryPoint:
      entry_points.push_back({instruction.operand(1), instruction.text(2)});
      return;
    case Op::ExecutionMode:
    case Op::ExecutionModeId:
      modes_[instruction.operand(0)].push_back(instruction);
      return;
    case Op::Decorate:
    case Op::DecorateId:
      return decorate(instruction);
    case Op::GroupDecorate:
      for (size_t i = 1; i < instruction.operand_count(); ++i) {
        decorate_like_group(instruction.operand(i), instruction.operand(0));
      }
      return;
    case Op::ExtInstImport:
      instruction_sets_[instruction.operand(0)].set = instruction_set_named(instruction.text(1));
      return;
    case Op::Variable:
      variables.push_back(instruction);
      return define(instruction.operand(1), instruction);
    default:
      if (spirv::declares_type(opcode)) types.push_back(instruction);
      if (spirv::declares_constant(opcode)) define(instruction.operand(1), instruction);
  }
}

void ModuleIndex::define(uint32_t id, const Instruction& instruction) {
  if (id > kUniversalIdBound + bytes_.size() / spirv::kWordSize) fail_malformed();
  if (id >= offsets_.size()) offsets_.resize(size_t{id} + 1);
  const auto offset = static_cast<size_t>(instruction.bytes().data() - bytes_.data());
  offsets_[id] = static_cast<uint32_t>(offset / spirv::kWordSize);
}

void ModuleIndex::decorate(const Instruction& instruction) {
  using spirv::Decoration;
  using Attribute = spirv::FunctionParameterAttribute;
  Decorations& target = decorations_[instruction.operand(0)];
  switch (static_cast<Decoration>(instruction.operand(1))) {
    case Decoration::Alignment:
      target.alignment = std::bit_floor(instruction.operand(2));
      break;
    case Decoration::AlignmentId:
      target.alignment_id = instruction.operand(2);
      break;
    case Decoration::FPRoundingMode:
      target.rounding = instruction.operand(2);
      break;
    case Decoration::BuiltIn:
      target.built_in = static_cast<spirv::BuiltIn>(instruction.operand(2));
      break;
    case Decoration::SaturatedConversion:
      target.saturates = true;
      break;
    case Decoration::NoSignedWrap:
      target.no_signed_wrap = true;
      break;
    case Decoration::CPacked:
      target.is_packed = true;
      break;
    case Decoration::Volatile:
      target.is_volatile = true;
      break;
    case Decoration::FuncParamAttr:
      if (instruction.has(2, Attribute::ByVal)) target.is_by_value = true;
      if (instruction.has(2, Attribute::NoAlias)) target.is_restrict = true;
      break;
    case Decoration::LinkageAttributes:
      if (instruction.text(2).starts_with(spirv::kEntryPointStart)) {
        exports[instruction.operand(0)] = instruction.text(2);
      }
      break;
    default:  // The rest only allow optimizations.
      break;
  }
}

void ModuleIndex::decorate_like_group(uint32_t id, uint32_t group) {
  const Decorations more = decorations(group);
  Decorations& target = decorations_[id];
  if (more.alignment != 0) target.alignment = more.alignment;
  if (more.alignment_id != 0) target.alignment_id = more.alignment_id;
  if (more.rounding) target.rounding = more.rounding;
  if (more.built_in) target.built_in = more.built_in;
  for (const auto flag :
       {&Decorations::saturates, &Decorations::no_signed_wrap, &Decorations::is_packed,
        &Decorations::is_by_value, &Decorations::is_restrict, &Decorations::is_volatile}) {
    if (more.*flag) target.*flag = true;
  }
}

Instruction ModuleIndex::definition(uint32_t id) const {
  if (id >= offsets_.size() || offsets_[id] == 0) return {};
  return *spirv::Instructions(bytes_.subspan(offsets_[id] * spirv::kWordSize)).begin();
}

const Decorations& ModuleIndex::decorations(uint32_t id) const {
  static constexpr Decorations kNone;
  const auto found = decorations_.find(id);
  return found != decorations_.end() ? found->second : kNone;
}

const Function& ModuleIndex::function(uint32_t id) const {
  const auto found = functions_.find(id);
  if (found == functions_.end()) fail_malformed();
  return found->second;
}

InstructionSet ModuleIndex::instruction_set(uint32_t id) const {
  const auto found = instruction_sets_.find(id);
  if (found == instruction_sets_.end()) fail_malformed();
  return found->second.set;
}

std::span<const Instruction> ModuleIndex::execution_modes(uint32_t function) const {
  const auto found = modes_.find(function);
  if (found == modes_.end()) return {};
  return found->second;
}

std::optional<uint64_t> ModuleIndex::constant_bits(uint32_t id) const {
  const Instruction constant = definition(id);
  switch (constant.opcode()) {
    case Op::Constant:
    case Op::SpecConstant:
      return constant.operand(2) | uint64_t{constant.operand_or(3, 0)} << 32U;
    case Op::ConstantTrue:
    case Op::SpecConstantTrue:
      return 1;
    case Op::ConstantFalse:
    case Op::SpecConstantFalse:
    case Op::ConstantNull:
      return 0;
    default:
      return std::nullopt;
  }
}

}  // namespace clpack::sdk::translate
