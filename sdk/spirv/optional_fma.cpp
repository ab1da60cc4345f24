#include "sdk/spirv/optional_fma.hpp"

#include <set>

#include "sdk/base/text.hpp"
#include "sdk/spirv/module_edit.hpp"
#include "sdk/spirv/opencl_std.hpp"

namespace clpack::sdk::spirv {
namespace {

constexpr size_t kFunctionNumber = 3;  // the operand of an OpExtInst

std::vector<Instruction> optional_fmas(ByteView module) {
  constexpr uint32_t kFma = *opencl_std::number_of("fma");
  std::vector<Instruction> fmas;
  bool is_marked = false;
  for (const Instruction instruction : Module(module)) {
    if (instruction.opcode() == Op::SourceExtension && instruction.text(0) == kOptionalFma) {
      is_marked = true;
    }
    if (instruction.opcode() != Op::ExtInst) continue;
    if (!is_marked) break;
    if (instruction.has(kFunctionNumber, kFma)) fmas.push_back(instruction);
  }
  return fmas;
}

class MultiplyAddImports {
 public:
  explicit MultiplyAddImports(ByteView module) {
    for (const Instruction instruction : Module(module)) {
      const Op opcode = instruction.opcode();
      if (opcode == Op::Capability && instruction.has(0, Capability::Linkage)) can_import_ = true;
      if (declares_type(opcode)) first_type_ = first_type_.value_or(instruction);
      if (opcode == Op::TypeFloat) {
        type_names_[instruction.operand(0)] = concat('f', instruction.operand(1));
      } else if (opcode == Op::TypeVector && type_names_.contains(instruction.operand(1))) {
        type_names_[instruction.operand(0)] =
            concat('v', instruction.operand(2), type_names_[instruction.operand(1)].substr(0, 3));
      } else if (opcode == Op::TypeFunction && takes_three_of_its_type(instruction)) {
        signatures_[instruction.operand(1)] = instruction.operand(0);
      } else if (opcode == Op::Function) {
        return;
      }
    }
  }

  // Declares the function for each of these types. Gives their ids, by type.
  std::map<uint32_t, uint32_t> declare(const std::set<uint32_t>& types, ModuleEdit& edit) {
    std::map<uint32_t, uint32_t> functions;
    if (!can_import_ || !first_type_) return functions;
    for (const uint32_t type : types) {
      if (signatures_.contains(type)) continue;
      signatures_[type] = edit.new_id();
      edit.declare(Op::TypeFunction, {signatures_[type], type, type, type, type});
    }
    for (const uint32_t type : types) {
      const uint32_t function = functions[type] = edit.new_id();
      edit.add_before(*first_type_, Op::Decorate,
                      import_of(function, "llvm.fmuladd." + type_names_[type]));
      edit.declare(Op::Function, {type, function, 0, signatures_[type]});
      for (int i = 0; i < 3; ++i) {
        edit.declare(Op::FunctionParameter, {type, edit.new_id()});
      }
      edit.declare(Op::FunctionEnd, {});
    }
    return functions;
  }

 private:
  static bool takes_three_of_its_type(const Instruction& signature) {
    const uint32_t type = signature.operand(1);
    return signature.operand_count() == 5 && signature.has(2, type) && signature.has(3, type) &&
           signature.has(4, type);
  }

  static ModuleEdit::Operands import_of(uint32_t function, std::string_view name) {
    constexpr uint32_t kImport = 1;
    ModuleEdit::Operands operands = ModuleEdit::with_text(
        {function, static_cast<uint32_t>(Decoration::LinkageAttributes)}, name);
    operands.push_back(kImport);
    return operands;
  }

  bool can_import_ = false;
  std::optional<Instruction> first_type_;
  std::map<uint32_t, std::string> type_names_;  // as LLVM has them
  std::map<uint32_t, uint32_t> signatures_;     // by their operands' type
};

}  // namespace

void replace_optional_fma_with_mad(MutableBytes module) {
  constexpr uint32_t kMad = *opencl_std::number_of("mad");
  for (const Instruction& fma : optional_fmas(module)) {
    set_operand(module, fma, kFunctionNumber, kMad);
  }
}

Secret with_optional_fma_as_intrinsic(ByteView module) {
  const std::vector<Instruction> fmas = optional_fmas(module);
  std::set<uint32_t> types;
  for (const Instruction& fma : fmas) types.insert(fma.operand(0));
  ModuleEdit edit(module);
  const std::map<uint32_t, uint32_t> functions = MultiplyAddImports(module).declare(types, edit);
  for (const Instruction& fma : fmas) {
    const auto function = functions.find(fma.operand(0));
    if (function == functions.end()) break;
    edit.add_before(fma, Op::FunctionCall,
                    {fma.operand(0), fma.operand(1), function->second, fma.operand(4),
                     fma.operand(5), fma.operand(6)});
    edit.remove(fma);
  }
  return edit.result();
}

}  // namespace clpack::sdk::spirv
