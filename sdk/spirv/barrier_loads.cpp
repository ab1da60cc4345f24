#include "sdk/spirv/barrier_loads.hpp"

#include <algorithm>

#include "sdk/base/wiped_containers.hpp"
#include "sdk/spirv/barriers.hpp"
#include "sdk/spirv/module_edit.hpp"
#include "sdk/spirv/opencl_std.hpp"

namespace clpack::sdk::spirv {
namespace {

bool is_shared_and_writable(const Instruction& pointer_type) {
  return pointer_type.has(1, StorageClass::Workgroup) ||
         pointer_type.has(1, StorageClass::CrossWorkgroup) ||
         pointer_type.has(1, StorageClass::Generic);
}

// Whether an operand can be an id. Only the most common literals are ruled out. If another literal
// happens to equal an id, a load may become volatile without need, which costs only speed.
bool may_be_id(const Instruction& instruction, size_t index) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::Load || opcode == Op::CompositeExtract) return index < 3;
  if (opcode == Op::Store) return index < 2;
  return opcode != Op::ExtInst || index != 3;
}

// Whether the result can come from memory without an OpLoad here: from a helper or a vload
// function.
bool may_load_inside(const Instruction& instruction) {
  if (instruction.opcode() != Op::ExtInst) return instruction.opcode() == Op::FunctionCall;
  const auto function = opencl_std::function_numbered(instruction.operand(3));
  return function && function->name.starts_with("vload");
}

bool derives_pointer(Op opcode) {
  return opcode == Op::InBoundsPtrAccessChain || opcode == Op::PtrAccessChain ||
         opcode == Op::Bitcast;
}

// The pointers of a kernel that lead into a buffer argument through which it does nothing but load.
std::unordered_set<uint32_t> pointers_into_inputs(const std::vector<Instruction>& kernel) {
  std::unordered_map<uint32_t, uint32_t> argument_of;
  std::unordered_set<uint32_t> may_be_written;
  for (const Instruction& instruction : kernel) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::FunctionParameter) {
      argument_of.emplace(instruction.operand(1), instruction.operand(1));
    } else if (derives_pointer(opcode)) {
      const auto base = argument_of.find(instruction.operand(2));
      if (base != argument_of.end()) argument_of.emplace(instruction.operand(1), base->second);
    }
  }
  for (const Instruction& instruction : kernel) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::FunctionParameter || opcode == Op::Load || derives_pointer(opcode)) continue;
    for (size_t i = 0; i < instruction.operand_count(); ++i) {
      const auto used = argument_of.find(instruction.operand(i));
      if (used != argument_of.end() && may_be_id(instruction, i))
        may_be_written.insert(used->second);
    }
  }
  std::unordered_set<uint32_t> pointers;
  for (const auto& [pointer, argument] : argument_of) {
    if (!may_be_written.contains(argument)) pointers.insert(pointer);
  }
  return pointers;
}

class BarrierLoads {
 public:
  explicit BarrierLoads(ByteView module) : edit_(module), barriers_(module) {}

  void read(const Instruction& instruction) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::EntryPoint) kernels_.insert(instruction.operand(1));
    if (declares_type(opcode)) {
      if (opcode >= Op::TypeInt && opcode <= Op::TypeVector)
        numbers_.insert(instruction.operand(0));
      types_.insert_or_assign(instruction.operand(0),
                              opcode == Op::TypePointer && is_shared_and_writable(instruction));
      return;
    }
    const auto type = types_.find(instruction.operand_or(0, 0));
    if (type != types_.end() && type->second) shared_pointers_.insert(instruction.operand_or(1, 0));
    if (opcode == Op::Function)
      in_function_with_barrier_ = barriers_.are_in(instruction.operand(1));
    if (in_function_with_barrier_) function_.push_back(instruction);
    if (opcode == Op::FunctionEnd) mark_loads(std::exchange(function_, {}));
  }

  Secret result() const { return edit_.result(); }

 private:
  // The walk goes backwards, and `region` counts the barriers that it has passed.
  void mark_loads(const std::vector<Instruction>& function) {
    if (!function.empty() && kernels_.contains(function.front().operand_or(1, 0))) {
      for (const uint32_t pointer : pointers_into_inputs(function)) shared_pointers_.erase(pointer);
    }
    const auto entry = std::ranges::find(function, Op::Label, &Instruction::opcode);
    if (entry == function.end()) return;
    WipedIdMap<bool> branch_targets;
    WipedIdMap<uint32_t> last_region_of;  // for each id, the last region that needs it
    uint32_t region = 0;
    for (auto at = function.rbegin(); at != function.rend(); ++at) {
      const Op opcode = at->opcode();
      const bool starts_loop = opcode == Op::Label && branch_targets.contains(at->operand(0));
      if (starts_loop || barriers_.is_barrier(*at)) ++region;
      const bool has_result = at->operand_count() > 1 && types_.contains(at->operand(0));
      uint32_t needed_in =
          has_result ? last_region_of.try_emplace(at->operand(1), region).first->second : region;
      if (opcode == Op::Load && needed_in != region && shared_pointers_.contains(at->operand(2))) {
        make_volatile(*at);
        needed_in = region;  // Its address is not needed again.
      } else if (needed_in != region && may_load_inside(*at) && takes_shared_pointer(*at) &&
                 numbers_.contains(at->operand(0))) {
        pass_through_variable(*at, *std::next(entry));
        needed_in = region;
      } else if (opcode == Op::CopyMemorySized && region > 0 &&
                 shared_pointers_.contains(at->operand(1))) {
        make_volatile(*at);
      }
      const bool branches = opcode == Op::Branch || opcode == Op::BranchConditional;
      for (size_t i = 0; i < at->operand_count(); ++i) {
        if (!may_be_id(*at, i)) continue;
        if (branches) branch_targets[at->operand(i)] = true;
        uint32_t& last = last_region_of.try_emplace(at->operand(i), needed_in).first->second;
        last = std::min(last, needed_in);
      }
    }
  }

  bool takes_shared_pointer(const Instruction& call) const {
    for (size_t i = 3; i < call.operand_count(); ++i) {
      if (may_be_id(call, i) && shared_pointers_.contains(call.operand(i))) return true;
    }
    return false;
  }

  // The call's result is stored in a new variable, and comes from a volatile load of that.
  void pass_through_variable(const Instruction& call, const Instruction& body) {
    constexpr auto kPrivate = static_cast<uint32_t>(StorageClass::Function);
    const uint32_t type = call.operand(0);
    const uint32_t pointer_type = edit_.new_id();
    const uint32_t variable = edit_.new_id();
    const uint32_t result = edit_.new_id();
    edit_.declare(Op::TypePointer, {pointer_type, kPrivate, type});
    edit_.add_before(body, Op::Variable, {pointer_type, variable, kPrivate});
    ModuleEdit::Operands operands = {type, result};
    for (size_t i = 2; i < call.operand_count(); ++i) operands.push_back(call.operand(i));
    edit_.add_before(call, call.opcode(), operands);
    edit_.add_before(call, Op::Store, {variable, result, memory_access::kVolatile});
    edit_.add_before(call, Op::Load, {type, call.operand(1), variable, memory_access::kVolatile});
    edit_.remove(call);
  }

  // It takes an OpLoad or an OpCopyMemorySized.
  void make_volatile(const Instruction& load) {
    constexpr size_t kAccess = 3;  // In both, this optional operand has the memory access bits.
    std::vector<uint32_t> operands;
    for (size_t i = 0; i < std::max(load.operand_count(), kAccess + 1); ++i) {
      operands.push_back(load.operand_or(i, 0) | (i == kAccess ? memory_access::kVolatile : 0));
    }
    edit_.add_before(load, load.opcode(), operands);
    edit_.remove(load);
  }

  ModuleEdit edit_;
  Barriers barriers_;
  std::unordered_map<uint32_t, bool> types_;  // True for a pointer to shared, writable memory.
  std::unordered_set<uint32_t> numbers_;      // The types of numbers and vectors.
  std::unordered_set<uint32_t> kernels_;
  std::unordered_set<uint32_t> shared_pointers_;
  bool in_function_with_barrier_ = false;
  std::vector<Instruction> function_;
};

}  // namespace

Secret with_volatile_loads_before_barriers(ByteView module) {
  BarrierLoads loads(module);
  for (const Instruction instruction : Module(module)) loads.read(instruction);
  return loads.result();
}

}  // namespace clpack::sdk::spirv
