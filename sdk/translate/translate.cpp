// Decides which functions are written, and in what order.
#include "sdk/translate/translate.hpp"

#include <algorithm>

#include "sdk/translate/constants.hpp"
#include "sdk/translate/functions.hpp"

namespace clpack::sdk {
namespace translate {
namespace {

// The function that this one only passes its parameters to, if any.
std::optional<uint32_t> forwarded_to(const ModuleIndex& module, const Function& function) {
  constexpr size_t kForwarderSize = 3;  // a label, the call and a return
  std::vector<Instruction> body;
  for (const Instruction instruction : function.body) {
    if (body.size() == kForwarderSize) return std::nullopt;
    body.push_back(instruction);
  }
  const size_t count = function.parameters.size();
  if (body.size() != kForwarderSize || body[1].opcode() != Op::FunctionCall ||
      body[2].opcode() != Op::Return || body[1].operand_count() != 3 + count) {
    return std::nullopt;
  }
  const Function& callee = module.function(body[1].operand(2));
  if (callee.parameters.size() != count ||
      !callee.definition.has(0, function.definition.operand(0))) {
    return std::nullopt;
  }
  for (size_t i = 0; i < count; ++i) {
    const uint32_t id = function.parameters[i].operand(1);
    const bool callee_copies = module.decorations(callee.parameters[i].operand(1)).is_by_value;
    if (!body[1].has(3 + i, id) || (callee_copies && !module.decorations(id).is_by_value)) {
      return std::nullopt;
    }
  }
  return body[1].operand(2);
}

// The function that has a kernel's code. Compilers wrap it in one or two others, and a driver would
// optimize the code again in each wrapper that it is inlined into.
uint32_t kernel_body(const ModuleIndex& module, uint32_t entry) {
  uint32_t body = entry;
  for (int wrappers = 0; wrappers < 2; ++wrappers) {
    body = forwarded_to(module, module.function(body)).value_or(body);
  }
  return body;
}

// The entry point of an enqueued block takes a generic pointer to its captures. It is left out,
// since the driver's compiler makes one for each block in the text.
bool is_block(const Unit& unit, const EntryPoint& entry) {
  const std::vector<Instruction>& parameters = unit.module.function(entry.function).parameters;
  return !parameters.empty() &&
         unit.types[parameters[0].operand(0)].storage == StorageClass::Generic;
}

// Writes all that `root` calls, callees first. `states` is true for a function that is finished.
void write_callees(Unit& unit, uint32_t root, std::unordered_map<uint32_t, bool>& states) {
  std::vector<std::pair<uint32_t, size_t>> path = {{root, 0}};
  while (!path.empty()) {
    const uint32_t id = path.back().first;
    const std::vector<uint32_t>& callees = unit.module.function(id).callees;
    if (path.back().second == callees.size()) {
      path.pop_back();
      if (path.empty()) return;
      write_function(unit, id);
      states[id] = true;
      continue;
    }
    unit.output.charge(1);
    const uint32_t callee = callees[path.back().second++];
    const auto [state, is_new] = states.try_emplace(callee, false);
    if (is_new) {
      path.emplace_back(callee, 0);
    } else if (!state->second) {
      unsupported("a recursive function");
    }
  }
}

Translation translate_module(ByteView bytes, Dialect dialect) {
  Unit unit(bytes, dialect);
  declare_variables(unit);
  std::vector<std::pair<EntryPoint, uint32_t>> kernels;
  std::unordered_map<uint32_t, bool> states;
  for (const EntryPoint& entry : unit.module.entry_points) {
    if (is_block(unit, entry)) continue;
    unit.output.charge(unit.module.function(entry.function).parameters.size());
    kernels.emplace_back(entry, kernel_body(unit.module, entry.function));
    write_callees(unit, kernels.back().second, states);
  }
  for (const auto& [function, name] : unit.module.exports) {
    write_callees(unit, function, states);
    write_function(unit, function);
  }
  for (const auto& [entry, body] : kernels) {
    unit.output.charge(unit.module.function(body).body.bytes().size());
    write_kernel(unit, entry, body);
  }
  return unit.output.finish();
}

}  // namespace
}  // namespace translate

Translation translate_to_opencl_c(ByteView module, Dialect dialect) {
  return translate::translate_module(module, dialect);
}

// The source's own -cl-std is kept, since 2.0 also allows work-groups of unequal size. A text in
// 1.2 gets no -cl-std, because PoCL 7.1 has no images under -cl-std=CL1.2. Warnings are turned off:
// they would be about code that nobody wrote, and some drivers print them.
std::string translation_options(int language, std::string_view replay, bool device_has_opencl3) {
  const char* standard = language < 200 || contains(replay, "-cl-std=") ? ""
                         : device_has_opencl3                           ? " -cl-std=CL3.0"
                                                                        : " -cl-std=CL2.0";
  return concat("-w", standard, replay.empty() ? "" : " ", replay);
}

}  // namespace clpack::sdk
