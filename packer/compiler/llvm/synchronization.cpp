// Barriers, fences and atomics, as calls that each stand for one instruction of SPIR-V.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/Support/KnownBits.h>

#include "packer/compiler/llvm/passes.hpp"
#include "sdk/spirv/enums.hpp"

namespace clpack::ir {
namespace {

namespace semantics = sdk::spirv::semantics;

// SPIR-V's scopes.
constexpr uint32_t kDevice = 1;
constexpr uint32_t kWorkgroup = 2;
constexpr uint32_t kSubgroup = 3;

// Those of OpenCL C's memory_scope and memory_order, by value.
constexpr std::array<uint32_t, 5> kScopes = {4, kWorkgroup, kDevice, 0, kSubgroup};
constexpr std::array kOrders = {semantics::kRelaxed,        semantics::kAcquire,
                                semantics::kAcquire,        semantics::kRelease,
                                semantics::kAcquireRelease, semantics::kSequential};

// A value that is known only at run time gets the strongest meaning that it could have.
uint32_t looked_up(llvm::ArrayRef<uint32_t> table, const llvm::Value* value, uint32_t strongest) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value);
  return known != nullptr && known->getZExtValue() < table.size() ? table[known->getZExtValue()]
                                                                  : strongest;
}

uint32_t fenced_memory(const llvm::CallInst& call) {
  const llvm::KnownBits flags = llvm::computeKnownBits(call.getArgOperand(0), call.getDataLayout());
  const bool writes_images = llvm::any_of(*call.getModule(), [](const llvm::Function& function) {
    return function.getName().contains("_rw");
  });
  const bool images = flags.One[2] || (!flags.Zero[2] && writes_images);
  return (flags.Zero[0] ? 0 : semantics::kLocalMemory) |
         (flags.Zero[1] ? 0 : semantics::kGlobalMemory) | (images ? semantics::kImageMemory : 0);
}

llvm::Value* lower_barrier(llvm::CallInst& call, llvm::StringRef name, llvm::IRBuilder<>& builder) {
  const uint32_t memory = fenced_memory(call);
  const auto emit = [&](llvm::StringRef operation, std::initializer_list<uint32_t> numbers) {
    llvm::SmallVector<llvm::Value*> arguments;
    for (const uint32_t number : numbers) arguments.push_back(builder.getInt32(number));
    return call_builtin(builder, operation, builder.getVoidTy(), arguments);
  };
  if (name == "atomic_work_item_fence") {
    return emit("__spirv_MemoryBarrier",
                {looked_up(kScopes, call.getArgOperand(2), kDevice),
                 looked_up(kOrders, call.getArgOperand(1), semantics::kSequential) | memory});
  }
  if (name.ends_with("mem_fence")) {
    const uint32_t order = name[0] == 'r'   ? semantics::kAcquire
                           : name[0] == 'w' ? semantics::kRelease
                                            : semantics::kAcquireRelease;
    return emit("__spirv_MemoryBarrier", {kWorkgroup, order | memory});
  }
  const uint32_t group = name == "sub_group_barrier" ? kSubgroup : kWorkgroup;
  const uint32_t scope =
      call.arg_size() > 1 ? looked_up(kScopes, call.getArgOperand(1), kDevice) : group;
  return emit("__spirv_ControlBarrier",
              {group, scope, memory != 0 ? semantics::kSequential | memory : 0});
}

struct Atomic {
  llvm::IRBuilder<>& builder;
  llvm::Value* pointer;
  uint32_t scope = kDevice;
  uint32_t order = semantics::kSequential;

  // Floats and pointers go as integers, but to the instructions that compute with floats.
  llvm::Value* emit(llvm::StringRef operation, llvm::Type* type,
                    llvm::ArrayRef<llvm::Value*> values,
                    std::optional<uint32_t> unequal_order = std::nullopt) const {
    const uint64_t bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
    llvm::Type* cell = operation.ends_with("EXT") ? type : builder.getIntNTy(bits);
    if (bits > 64) refuse(*builder.GetInsertPoint(), "SPIR-V has no atomics of over 64 bits");
    llvm::SmallVector<llvm::Value*> arguments = {pointer, builder.getInt32(scope),
                                                 builder.getInt32(order)};
    if (unequal_order) arguments.push_back(builder.getInt32(*unequal_order));
    for (llvm::Value* value : values)
      arguments.push_back(builder.CreateBitOrPointerCast(value, cell));
    const bool stores = operation == "Store";
    llvm::Value* old =
        call_builtin(builder, "__spirv_Atomic" + operation.str(),
                     stores ? builder.getVoidTy() : cell, arguments, Sign::Signed, cell);
    return stores ? old : builder.CreateBitOrPointerCast(old, type);
  }

  // The old value, and whether it was `expected`, by its bits.
  std::pair<llvm::Value*, llvm::Value*> exchange_if(llvm::Value* expected, llvm::Value* wanted,
                                                    uint32_t unequal_order) const {
    llvm::Type* type = expected->getType();
    llvm::Type* bits =
        builder.getIntNTy(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type));
    expected = builder.CreateBitOrPointerCast(expected, bits);
    llvm::Value* old = emit("CompareExchange", bits, {wanted, expected}, unequal_order);
    return {builder.CreateBitOrPointerCast(old, type), builder.CreateICmpEQ(old, expected)};
  }
};

// `kind` is 'S', 'U' or 'F'. Empty if SPIR-V has no such instruction.
std::string atomic_operation(llvm::StringRef verb, char kind) {
  if (verb == "min" || verb == "max") {
    return kind + std::string(verb == "min" ? "Min" : "Max") + (kind == 'F' ? "EXT" : "");
  }
  return llvm::StringSwitch<const char*>(verb)
      .Case("add", kind == 'F' ? "FAddEXT" : "IAdd")
      .Case("sub", "ISub")
      .Case("inc", "IIncrement")
      .Case("dec", "IDecrement")
      .Case("and", "And")
      .Case("or", "Or")
      .Case("xor", "Xor")
      .Cases({"xchg", "exchange"}, "Exchange")
      .Case("load", "Load")
      .Case("store", "Store")
      .Default("");
}

// Loads, stores or exchanges an atomic_half, as an instruction that widen_narrow_atomics takes.
llvm::Value* narrow_access(llvm::Value* pointer, llvm::Type* type,
                           llvm::ArrayRef<llvm::Value*> values, llvm::IRBuilder<>& builder) {
  constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  if (!values.empty()) {
    return builder.CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, pointer, values[0], {}, kOrder);
  }
  llvm::LoadInst* load = builder.CreateLoad(type, pointer);
  load->setAtomic(kOrder);
  return load;
}

llvm::Value* lower_atomic_call(llvm::CallInst& call, const Mangled& function,
                               llvm::IRBuilder<>& builder) {
  llvm::StringRef verb = function.name.split('_').second;
  llvm::SmallVector<llvm::Value*> values(llvm::drop_begin(call.args()));
  Atomic atomic{builder, call.getArgOperand(0)};
  if (verb == "init") return builder.CreateStore(values[0], atomic.pointer);

  const llvm::StringRef cell = function.parameters.split("_Atomic").second;
  if (cell.empty()) atomic.order = semantics::kRelaxed;  // a function of OpenCL 1.x
  if (cell.empty() && atomic.pointer->getType()->getPointerAddressSpace() == kLocalSpace)
    atomic.scope = kWorkgroup;
  uint32_t unequal_order = atomic.order;
  if (verb.consume_back("_explicit")) {
    if (function.parameters.contains("memory_scope")) {
      atomic.scope = looked_up(kScopes, values.pop_back_val(), kDevice);
    }
    const bool has_two = verb.starts_with("compare");
    if (has_two) unequal_order = looked_up(kOrders, values.pop_back_val(), semantics::kSequential);
    atomic.order = looked_up(kOrders, values.pop_back_val(), semantics::kSequential);
    if (has_two && unequal_order == semantics::kSequential) atomic.order = semantics::kSequential;
  }
  if (verb == "cmpxchg") return atomic.exchange_if(values[0], values[1], unequal_order).first;
  if (verb.starts_with("compare_exchange")) {
    llvm::Value* expected = builder.CreateLoad(values[1]->getType(), values[0]);
    const auto [old, was_equal] = atomic.exchange_if(expected, values[1], unequal_order);
    builder.CreateStore(old, values[0]);
    return was_equal;
  }
  if (verb == "flag_clear")
    return atomic.emit("Store", builder.getInt32Ty(), {builder.getInt32(0)});
  if (verb == "flag_test_and_set") {
    return builder.CreateIsNotNull(
        atomic.emit("Exchange", builder.getInt32Ty(), {builder.getInt32(1)}));
  }

  verb.consume_front("fetch_");
  llvm::Type* type = values.empty() ? call.getType() : values[0]->getType();
  const char code = cell.empty() ? function.parameters.back() : cell.front();
  const char kind = type->isFloatingPointTy() ? 'F' : code == 'j' || code == 'm' ? 'U' : 'S';
  if (kind == 'F' && verb == "sub")
    return atomic.emit("FAddEXT", type, {builder.CreateFNeg(values[0])});
  const std::string operation = atomic_operation(verb, kind);
  if (is_narrower_than_word(type) && !operation.ends_with("EXT")) {
    return narrow_access(atomic.pointer, type, values, builder);
  }
  return operation.empty() ? nullptr : atomic.emit(operation, type, values);
}

uint32_t semantics_of(llvm::AtomicOrdering ordering) {
  return kOrders.at(static_cast<size_t>(llvm::toCABI(ordering)));
}

// Empty for those that take a loop.
std::string atomic_operation(const llvm::AtomicRMWInst& change) {
  llvm::StringRef verb = llvm::AtomicRMWInst::getOperationName(change.getOperation());
  const bool is_unsigned = verb.consume_front("u");
  return atomic_operation(verb, is_unsigned ? 'U' : 'S');
}

llvm::Value* expand_to_loop(llvm::Instruction& instruction, llvm::IRBuilder<>& /*builder*/) {
  auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (change == nullptr || !atomic_operation(*change).empty()) return nullptr;
  llvm::expandAtomicRMWToCmpXchg(
      change, [](llvm::IRBuilderBase& base, llvm::Value* pointer, llvm::Value* expected,
                 llvm::Value* wanted, llvm::Align, llvm::AtomicOrdering, llvm::SyncScope::ID,
                 llvm::Value*& was_equal, llvm::Value*& old, llvm::Instruction*) {
        llvm::IRBuilder<> builder(base.GetInsertBlock(), base.GetInsertPoint());
        std::tie(old, was_equal) =
            Atomic{builder, pointer, kDevice, semantics::kRelaxed}.exchange_if(expected, wanted,
                                                                               semantics::kRelaxed);
      });
  return nullptr;
}

// What clang makes of the __sync_ and __atomic_ functions. By now, only the fences have an order.
llvm::Value* lower_atomic_instruction(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  if (!instruction.isAtomic()) return nullptr;
  const auto atomic = [&](auto* access) {
    return Atomic{builder, access->getPointerOperand(), kDevice, semantics::kRelaxed};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return atomic(load).emit("Load", load->getType(), {});
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value* value = store->getValueOperand();
    return atomic(store).emit("Store", value->getType(), {value});
  }
  if (auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return atomic(change).emit(atomic_operation(*change), change->getType(),
                               {change->getValOperand()});
  }
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const auto [old, was_equal] = atomic(swap).exchange_if(
        swap->getCompareOperand(), swap->getNewValOperand(), semantics::kRelaxed);
    return make_pair(builder, swap->getType(), old, was_equal);
  }
  const uint32_t order = semantics_of(llvm::cast<llvm::FenceInst>(instruction).getOrdering());
  return call_builtin(builder, "__spirv_MemoryBarrier", builder.getVoidTy(),
                      {builder.getInt32(kDevice), builder.getInt32(order | semantics::kLocalMemory |
                                                                   semantics::kGlobalMemory)});
}

bool is_barrier(llvm::StringRef name) {
  return name == "barrier" || name.ends_with("_group_barrier") || name.ends_with("mem_fence") ||
         name == "atomic_work_item_fence";
}

// Whether a helper passes a parameter of its own on as flags, an order or a scope.
bool passes_on_settings(const llvm::Function& helper) {
  for (const llvm::Argument& parameter : helper.args()) {
    for (const llvm::Use& use : parameter.uses()) {
      const Mangled callee = builtin_called_by(*llvm::cast<llvm::Instruction>(use.getUser()));
      const unsigned first_setting =
          callee.name.contains("load") || callee.name.contains("flag") ? 1 : 2;
      if (is_barrier(callee.name) ||
          (callee.name.ends_with("_explicit") && use.getOperandNo() >= first_setting))
        return true;
    }
  }
  return false;
}

}  // namespace

void lower_synchronization(llvm::Module& module) {
  // Inlining mostly shows the values, and not every device has the strongest ones.
  constexpr int kDeepestHelper = 8;
  for (int depth = 0; depth < kDeepestHelper; ++depth) {
    for (llvm::Function& function : module) {
      if (!function.use_empty() && passes_on_settings(function)) inline_calls_of(function);
    }
  }
  rewrite_instructions(
      module, [](llvm::Instruction& instruction, llvm::IRBuilder<>& builder) -> llvm::Value* {
        const Mangled function = builtin_called_by(instruction);
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (is_barrier(function.name)) return lower_barrier(*call, function.name, builder);
        const bool is_atomic =
            function.name.starts_with("atomic_") || function.name.starts_with("atom_");
        return is_atomic ? lower_atomic_call(*call, function, builder) : nullptr;
      });
  replace_orders_with_fences(module);
  widen_narrow_atomics(module);
  rewrite_instructions(module, expand_to_loop);
  rewrite_instructions(module, lower_atomic_instruction);
}

}  // namespace clpack::ir
