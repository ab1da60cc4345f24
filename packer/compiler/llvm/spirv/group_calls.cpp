// What the work-items of a work-group or sub-group do together.
#include <llvm/ADT/StringSwitch.h>

#include "packer/compiler/llvm/spirv/builtin_call.hpp"

namespace clpack::ir {
namespace {

using spv::Capability;
using spv::Op;

std::optional<spv::GroupOperation> take_group_operation(llvm::StringRef& name) {
  using enum spv::GroupOperation;
  for (const auto& [prefix, operation] : {std::pair("reduce_", Reduce),
                                          {"scan_inclusive_", InclusiveScan},
                                          {"scan_exclusive_", ExclusiveScan},
                                          {"clustered_reduce_", ClusteredReduce}}) {
    if (name.consume_front(prefix)) return operation;
  }
  return std::nullopt;
}

// OpenCL C takes and gives an int where SPIR-V has a bool.
Id predicate_of(const BuiltinCall& c) { return c.out.is_not_zero(c.id(0), c.type(0)); }

Id emit_test(const BuiltinCall& c, Op opcode, const Operands& operands) {
  return c.out.widen_bool(c.out.emit(opcode, c.call.getType()->getWithNewBitWidth(1), operands),
                          c.call.getType());
}

std::optional<Id> write_uniform_call(const BuiltinCall& c, llvm::StringRef name, Id scope) {
  Op opcode = llvm::StringSwitch<Op>(name)
                  .Case("all", Op::OpGroupAll)
                  .Case("any", Op::OpGroupAny)
                  .Case("broadcast", Op::OpGroupBroadcast)
                  .Default(Op::OpNop);
  const auto operation = take_group_operation(name);
  if (operation && operation != spv::GroupOperation::ClusteredReduce) {
    opcode = llvm::StringSwitch<Op>(c.number_kind(0) + name.str())
                 .Cases({"Sadd", "Uadd"}, Op::OpGroupIAdd)
                 .Case("Fadd", Op::OpGroupFAdd)
                 .Case("Smin", Op::OpGroupSMin)
                 .Case("Umin", Op::OpGroupUMin)
                 .Case("Fmin", Op::OpGroupFMin)
                 .Case("Smax", Op::OpGroupSMax)
                 .Case("Umax", Op::OpGroupUMax)
                 .Case("Fmax", Op::OpGroupFMax)
                 .Default(Op::OpNop);
  }
  if (opcode == Op::OpNop) return std::nullopt;
  c.out.module.require(Capability::Groups);
  if (operation) return c.emit(opcode, {scope, *operation, c.id(0)});
  if (opcode != Op::OpGroupBroadcast) return emit_test(c, opcode, {scope, predicate_of(c)});
  if (c.call.arg_size() == 2) return c.emit(opcode, c.ids(0, {scope}));
  llvm::Type* type = llvm::FixedVectorType::get(c.type(1), c.call.arg_size() - 1);
  Id sender = c.out.id(llvm::Constant::getNullValue(type));
  for (unsigned i = 1; i < c.call.arg_size(); ++i)
    sender = c.out.emit(Op::OpCompositeInsert, type, {c.id(i), sender, i - 1});
  return c.emit(opcode, {scope, c.id(0), sender});
}

std::optional<Id> write_non_uniform_arithmetic(const BuiltinCall& c, llvm::StringRef name,
                                               Id scope) {
#define CLPACK_OP(key, name) {key, Op::OpGroupNonUniform##name}
  static const llvm::StringMap<Op> kOpcodes = {CLPACK_OP("add", IAdd),
                                               CLPACK_OP("Fadd", FAdd),
                                               CLPACK_OP("mul", IMul),
                                               CLPACK_OP("Fmul", FMul),
                                               CLPACK_OP("Smin", SMin),
                                               CLPACK_OP("Umin", UMin),
                                               CLPACK_OP("Fmin", FMin),
                                               CLPACK_OP("Smax", SMax),
                                               CLPACK_OP("Umax", UMax),
                                               CLPACK_OP("Fmax", FMax),
                                               CLPACK_OP("and", BitwiseAnd),
                                               CLPACK_OP("or", BitwiseOr),
                                               CLPACK_OP("xor", BitwiseXor),
                                               CLPACK_OP("logical_and", LogicalAnd),
                                               CLPACK_OP("logical_or", LogicalOr),
                                               CLPACK_OP("logical_xor", LogicalXor)};
#undef CLPACK_OP
  const auto operation = take_group_operation(name);
  if (!operation) return std::nullopt;
  Op opcode = kOpcodes.lookup(c.number_kind(0) + name.str());
  if (opcode == Op::OpNop) opcode = kOpcodes.lookup(name);
  if (opcode == Op::OpNop) return std::nullopt;
  c.out.module.require(operation == spv::GroupOperation::ClusteredReduce
                           ? Capability::GroupNonUniformClustered
                           : Capability::GroupNonUniformArithmetic);
  if (!name.starts_with("logical")) return c.emit(opcode, c.ids(0, {scope, *operation}));
  return emit_test(c, opcode, c.ids(1, {scope, *operation, predicate_of(c)}));
}

struct SubgroupFunction {
  Op opcode;
  Capability capability;
  bool takes_bool = false;
  bool gives_bool = false;
  std::optional<spv::GroupOperation> operation{};
};

std::optional<Id> write_non_uniform_call(const BuiltinCall& c, llvm::StringRef name, Id scope) {
  using enum spv::GroupOperation;
  constexpr Capability kVote = Capability::GroupNonUniformVote;
  constexpr Capability kBallot = Capability::GroupNonUniformBallot;
  constexpr Op kCount = Op::OpGroupNonUniformBallotBitCount;
  static const llvm::StringMap<SubgroupFunction> kFunctions = {
      {"elect", {Op::OpGroupNonUniformElect, kVote, false, true}},
      {"all", {Op::OpGroupNonUniformAll, kVote, true, true}},
      {"any", {Op::OpGroupNonUniformAny, kVote, true, true}},
      {"all_equal", {Op::OpGroupNonUniformAllEqual, kVote, false, true}},
      {"broadcast", {Op::OpGroupNonUniformBroadcast, kBallot}},
      {"broadcast_first", {Op::OpGroupNonUniformBroadcastFirst, kBallot}},
      {"ballot", {Op::OpGroupNonUniformBallot, kBallot, true}},
      {"inverse_ballot", {Op::OpGroupNonUniformInverseBallot, kBallot, false, true}},
      {"ballot_bit_extract", {Op::OpGroupNonUniformBallotBitExtract, kBallot, false, true}},
      {"ballot_bit_count", {kCount, kBallot, false, false, Reduce}},
      {"ballot_inclusive_scan", {kCount, kBallot, false, false, InclusiveScan}},
      {"ballot_exclusive_scan", {kCount, kBallot, false, false, ExclusiveScan}},
      {"ballot_find_lsb", {Op::OpGroupNonUniformBallotFindLSB, kBallot}},
      {"ballot_find_msb", {Op::OpGroupNonUniformBallotFindMSB, kBallot}},
      {"shuffle", {Op::OpGroupNonUniformShuffle, Capability::GroupNonUniformShuffle}},
      {"shuffle_xor", {Op::OpGroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle}},
      {"shuffle_up", {Op::OpGroupNonUniformShuffleUp, Capability::GroupNonUniformShuffleRelative}},
      {"shuffle_down",
       {Op::OpGroupNonUniformShuffleDown, Capability::GroupNonUniformShuffleRelative}},
      {"rotate", {Op::OpGroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR}},
      {"clustered_rotate", {Op::OpGroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR}}};
  c.out.module.require_version(3);
  name.consume_front("non_uniform_");
  const auto found = kFunctions.find(name);
  if (found == kFunctions.end()) return write_non_uniform_arithmetic(c, name, scope);
  const SubgroupFunction& function = found->second;
  c.out.module.require(function.capability);
  if (name.ends_with("rotate")) c.out.module.extensions.insert("SPV_KHR_subgroup_rotate");
  Operands operands = {scope};
  if (function.operation) operands.emplace_back(*function.operation);
  if (function.takes_bool) operands.emplace_back(predicate_of(c));
  operands = c.ids(function.takes_bool ? 1 : 0, operands);
  return function.gives_bool ? emit_test(c, function.opcode, operands)
                             : c.emit(function.opcode, operands);
}

std::optional<Id> write_intel_call(const BuiltinCall& c, llvm::StringRef name) {
  Op opcode = llvm::StringSwitch<Op>(name)
                  .Case("shuffle", Op::OpSubgroupShuffleINTEL)
                  .Case("shuffle_down", Op::OpSubgroupShuffleDownINTEL)
                  .Case("shuffle_up", Op::OpSubgroupShuffleUpINTEL)
                  .Case("shuffle_xor", Op::OpSubgroupShuffleXorINTEL)
                  .Default(Op::OpNop);
  Capability capability = Capability::SubgroupShuffleINTEL;
  const bool reads = name.starts_with("block_read");
  if (reads || name.starts_with("block_write")) {
    const bool is_buffer = c.type(0)->isPointerTy();
    capability =
        is_buffer ? Capability::SubgroupBufferBlockIOINTEL : Capability::SubgroupImageBlockIOINTEL;
    opcode = reads ? Op::OpSubgroupImageBlockReadINTEL : Op::OpSubgroupImageBlockWriteINTEL;
    if (is_buffer) opcode = reads ? Op::OpSubgroupBlockReadINTEL : Op::OpSubgroupBlockWriteINTEL;
  }
  if (opcode == Op::OpNop)
    return write_uniform_call(c, name,
                              c.out.module.number(static_cast<uint32_t>(spv::Scope::Subgroup)));
  c.out.module.require(capability);
  c.out.module.extensions.insert("SPV_INTEL_subgroups");
  llvm::Type* data = reads ? c.call.getType() : c.type(c.call.arg_size() - 1);
  return c.emit(opcode, c.ids(0, {}, data->getScalarType()));
}

Id write_async_copy(const BuiltinCall& c, Id scope) {
  // As demangled: "unsigned int vector[4] AS3*".
  const std::string parameter = parameter_text(c.call, 0);
  llvm::StringRef text = parameter;
  text.consume_front("unsigned ");
  const std::string name =
      text.take_while(llvm::isLower).str() + text.split('[').second.take_while(llvm::isDigit).str();
  llvm::Type* element = number_type_named(name, c.call.getContext());
  if (element == nullptr) refuse(c.call, "SPIR-V has no asynchronous copy of this type");
  const bool is_strided = c.call.arg_size() == 5;
  return c.emit(Op::OpGroupAsyncCopy,
                {scope, c.out.id_as(c.value(0), element), c.out.id_as(c.value(1), element), c.id(2),
                 is_strided ? c.id(3) : c.out.id(llvm::ConstantInt::get(c.type(2), 1)),
                 c.id(is_strided ? 4 : 3)});
}

}  // namespace

std::optional<Id> write_group_call(const BuiltinCall& c) {
  const auto scope = [&](spv::Scope which) {
    return c.out.module.number(static_cast<uint32_t>(which));
  };
  llvm::StringRef name = c.name;
  if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") {
    return write_async_copy(c, scope(spv::Scope::Workgroup));
  }
  if (name == "wait_group_events") {
    llvm::Type* event = llvm::TargetExtType::get(c.call.getContext(), "spirv.Event");
    return c.emit(Op::OpGroupWaitEvents, c.ids(0, {scope(spv::Scope::Workgroup)}, event));
  }
  if (name.consume_front("work_group_"))
    return write_uniform_call(c, name, scope(spv::Scope::Workgroup));
  if (name.consume_front("intel_sub_group_")) return write_intel_call(c, name);
  if (!name.consume_front("sub_group_")) return std::nullopt;
  const std::optional<Id> uniform = write_uniform_call(c, name, scope(spv::Scope::Subgroup));
  return uniform ? uniform : write_non_uniform_call(c, name, scope(spv::Scope::Subgroup));
}

}  // namespace clpack::ir
