#include "sdk/translate/functions.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/spirv/opencl_std.hpp"
#include "sdk/translate/control_flow.hpp"
#include "sdk/translate/instructions.hpp"
#include "sdk/translate/kernel_attributes.hpp"

namespace clpack::sdk::translate {
namespace {

constexpr uint64_t kWidestAlignment = 128;  // that of ulong16

// The type to declare a parameter with, where that is not its type in the module.
std::optional<Text> substitute_type(Unit& unit, const Instruction& parameter, bool of_kernel) {
  const Type& type = unit.types[parameter.operand(0)];
  if (!type.is_pointer()) return std::nullopt;
  const Decorations& decorations = unit.module.decorations(parameter.operand(1));
  if (decorations.is_by_value) return cat(by_value_struct(unit, parameter));
  // A driver aligns a local argument for the type that it points to.
  if (of_kernel && type.storage == StorageClass::Workgroup &&
      decorations.alignment > type.target().alignment) {
    const auto size =
        static_cast<uint32_t>(std::min<uint64_t>(decorations.alignment, kWidestAlignment));
    return cat("__local ", integer_name(false, std::min(size, 8U) * 8, size / 8), '*');
  }
  return std::nullopt;
}

// A function's parameters. `declared` gives their types and decorations, and `named` their ids. The
// two differ for a kernel whose code is in a function that its entry point wraps.
struct Parameters {
  void define_in(Scope& scope) const {
    for (size_t i = 0; i < declared.size(); ++i) {
      const uint32_t id = named[i].operand(1);
      const Type& type = scope.unit.types[named[i].operand(0)];
      Value value{.type = &type, .text = cat('v', id), .pipe_parameter = id};
      if (substitute_type(scope.unit, declared[i], of_kernel)) {
        const bool is_copy = scope.unit.module.decorations(declared[i].operand(1)).is_by_value;
        value.text = cat("((", type, is_copy ? ")&" : ")", value.text, ')');
      }
      scope.define(id, std::move(value));
    }
  }

  // After the body is written, which decides the types of pipes.
  Text list(Unit& unit) const {
    Text text;
    for (size_t i = 0; i < declared.size(); ++i) {
      const uint32_t id = named[i].operand(1);
      const Type& type = unit.types[declared[i].operand(0)];
      const Decorations& decorations = unit.module.decorations(declared[i].operand(1));
      const auto substitute = substitute_type(unit, declared[i], of_kernel);
      write_item(text, substitute ? *substitute : cat(type));
      if (type.kind == Op::TypePipe) {
        write(text, ' ', unit.packet_types.try_emplace(id, "int").first->second);
      }
      const bool is_restrict = decorations.is_restrict && !decorations.is_by_value;
      write(text, is_restrict && type.is_pointer() ? "restrict v" : " v", id);
    }
    return text;
  }

  const std::vector<Instruction>& declared;
  const std::vector<Instruction>& named;
  bool of_kernel;
};

// Jumping over the declarations keeps clang from marking the lifetime of each variable, which would
// take most of its compile time. Variables in memory need the mark: without it, Intel's CPU runtime
// 2026 shares them between work-items.
Text declarations_and_statements(const Scope& scope) {
  scope.unit.output.charge(scope.declarations.size() + scope.skipped_declarations.size());
  return cat(scope.declarations, "goto start;\n", scope.skipped_declarations, "start:;\n",
             scope.statements);
}

const Function& defined_function(const Unit& unit, uint32_t id) {
  const Function& function = unit.module.function(id);
  if (function.body.bytes().empty()) unsupported("a call of a function that it does not define");
  return function;
}

// Anything else in a name would be read as code.
bool is_identifier(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || static_cast<unsigned char>(c) >= 0x80;
  });
}

// In some compilers, a kernel called `select` hides that built-in function, which the text may call
// though the source did not. Such a kernel gets its name from an asm label instead.
bool would_hide_builtin(std::string_view name) {
  using spirv::opencl_std::number_of;
  return number_of(name) || number_of(concat("s_", name)) || is_one_of(name, {"all", "any", "dot"});
}

// A kernel's name, safe from any macro of that name. PoCL has one for each built-in function, which
// would turn a kernel called `atomic_add` into `_cl_atomic_add`.
Text unexpanded(std::string_view name) {
  return cat("\n#ifdef ", name, "\n#pragma push_macro(\"", name, "\")\n#undef ", name, '\n', name,
             "\n#pragma pop_macro(\"", name, "\")\n#else\n", name, "\n#endif\n");
}

const Type& type_of_variable(const Unit& unit, uint32_t id) {
  return unit.types[unit.module.definition(id).operand(0)];
}

Text local_memory(const Unit& unit, const std::set<uint32_t>& variables) {
  Text text;
  for (const uint32_t id : variables) {
    const Type& pointer = type_of_variable(unit, id);
    const Type& type = pointer.target();
    write(text, "__local ", type.stored_name, " l", id, " __attribute__((aligned(",
          std::max<uint64_t>(unit.module.decorations(id).alignment, type.alignment), ")));\n",
          pointer, " v", id, "=&l", id, ";\n");
  }
  return text;
}

}  // namespace

void write_function(Unit& unit, uint32_t id) {
  using spirv::function_control::kDontInline;
  using spirv::function_control::kInline;
  const Function& function = defined_function(unit, id);
  const Parameters parameters{function.parameters, function.parameters, false};
  Scope scope(unit);
  parameters.define_in(scope);
  write_blocks(scope, function);

  Text list = parameters.list(unit);
  for (const uint32_t variable : scope.local_variables) {
    write_item(list, type_of_variable(unit, variable), " v", variable);
  }
  const uint32_t control = function.definition.operand(2);
  // If every call of a static function passes the same local array, clang puts the array's address
  // in the function. PoCL 3.1 may then share that array between work-groups.
  const bool takes_local_memory =
      !scope.local_variables.empty() ||
      std::ranges::any_of(function.parameters, [&](const Instruction& parameter) {
        const Type& type = unit.types[parameter.operand(0)];
        return type.is_pointer() && type.storage == StorageClass::Workgroup;
      });
  const auto exported = unit.module.exports.find(id);
  const bool is_exported = exported != unit.module.exports.end();
  if (is_exported && (!is_identifier(exported->second) || !scope.local_variables.empty())) {
    fail_malformed();
  }
  const std::string name = is_exported ? std::string(exported->second) : unit.output.name('f', id);
  unit.output.add_function(cat(takes_local_memory && (control & kInline) == 0 ? "" : "static ",
                               (control & kInline) != 0 ? "inline __attribute__((always_inline)) "
                               : (control & kDontInline) != 0 ? "__attribute__((noinline)) "
                                                              : "",
                               unit.types[function.definition.operand(0)], ' ', name, '(',
                               list.empty() ? "void" : list, "){\n"),
                           declarations_and_statements(scope));
  unit.local_variables[id] = std::move(scope.local_variables);
}

void write_kernel(Unit& unit, const EntryPoint& entry, uint32_t body) {
  if (!is_identifier(entry.name)) unsupported("a kernel whose name is no identifier");
  const Function& function = defined_function(unit, body);
  const Parameters parameters{unit.module.function(entry.function).parameters, function.parameters,
                              true};
  Scope scope(unit);
  parameters.define_in(scope);
  if (unit.local_variables.contains(body)) {
    std::vector<uint32_t> ids;
    ids.reserve(function.parameters.size());
    for (const Instruction& parameter : function.parameters) ids.push_back(parameter.operand(1));
    scope.write_line(function_call(scope, body, ids), ';');
  } else {
    write_blocks(scope, function);
  }

  const bool has_label = would_hide_builtin(entry.name);
  const Text list = parameters.list(unit);
  const Text signature =
      cat("__kernel ", kernel_attributes(unit, entry.function), "void ",
          has_label ? cat(unit.output.name('k', entry.name)) : unexpanded(entry.name), '(',
          list.empty() ? "void" : list, ')');
  const Text label = has_label ? cat(signature, "__asm__(\"", entry.name, "\");\n") : "";
  unit.output.add_function(cat(label, signature, "{\n", local_memory(unit, scope.local_variables)),
                           declarations_and_statements(scope));
}

}  // namespace clpack::sdk::translate
