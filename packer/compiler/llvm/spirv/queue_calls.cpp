// Kernels that enqueue kernels. clang has given most of these functions names and
// parameters of its own.
#include <llvm/Analysis/ValueTracking.h>

#include "packer/compiler/llvm/spirv/builtin_call.hpp"

namespace clpack::ir {
namespace {

using spv::Op;

llvm::Type* device_event_type(const BuiltinCall& c) {
  return llvm::TargetExtType::get(c.call.getContext(), "spirv.DeviceEvent");
}

// A block is two arguments, its kernel and its captured values. SPIR-V wants their size too.
void add_block(const BuiltinCall& c, unsigned position, Operands& operands) {
  const auto* kernel = llvm::dyn_cast<llvm::Function>(c.value(position)->stripPointerCasts());
  llvm::Value* captured = llvm::getUnderlyingObject(c.value(position + 1));
  if (kernel == nullptr || !llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(captured)) {
    refuse(c.call, "SPIR-V cannot enqueue a block that is chosen at run time");
  }
  const llvm::DataLayout& layout = c.call.getDataLayout();
  operands.insert(operands.end(),
                  {c.out.module.function(*kernel), c.out.id_as(c.value(position + 1)),
                   c.out.module.number(layout.getTypeAllocSize(c.out.pointees.of(captured))),
                   c.out.module.number(captured->getPointerAlignment(layout).value())});
}

Id write_enqueue(const BuiltinCall& c) {
  llvm::Type* event = device_event_type(c);
  const bool has_events = c.name.contains("events");
  Operands operands = {c.id(0), c.id(1), c.id(2)};
  if (has_events) {
    operands.insert(operands.end(),
                    {c.id(3), c.out.id_as(c.value(4), event), c.out.id_as(c.value(5), event)});
  } else {
    const Id none = c.out.module.null(
        c.out.module.type(llvm::PointerType::get(c.call.getContext(), kGenericSpace), event));
    operands.insert(operands.end(), {c.out.module.number(0), none, none});
  }
  const unsigned block = has_events ? 6 : 3;
  add_block(c, block, operands);
  if (c.name.ends_with("varargs")) {
    // A count, and an array of the sizes of local memory. Drivers want a pointer to each element.
    llvm::Type* size = c.call.getDataLayout().getIntPtrType(c.call.getContext());
    const uint64_t count = llvm::cast<llvm::ConstantInt>(c.value(block + 2))->getZExtValue();
    const Id sizes = c.out.id_as(c.value(block + 3), llvm::ArrayType::get(size, count));
    for (uint64_t i = 0; i < count; ++i) {
      operands.emplace_back(c.out.emit(Op::OpPtrAccessChain,
                                       c.out.module.type(c.type(block + 3), size),
                                       {sizes, c.out.module.number(0), c.out.module.number(i)}));
    }
  }
  return c.emit(Op::OpEnqueueKernel, operands);
}

// ndrange_1D, 2D or 3D. The first argument points to the result. The others are the global size, or
// the global and local sizes, or the offset and both sizes.
Id write_range(const BuiltinCall& c) {
  llvm::Type* sizes = c.call.getDataLayout().getIntPtrType(c.call.getContext());
  if (const int dimensions = c.name[c.name.size() - 2] - '0'; dimensions > 1)
    sizes = llvm::ArrayType::get(sizes, dimensions);
  Operands operands;
  for (unsigned i = 1; i < c.call.arg_size(); ++i) {
    operands.emplace_back(sizes->isArrayTy()
                              ? c.out.emit(Op::OpLoad, sizes, {c.out.id_as(c.value(i), sizes)})
                              : c.id(i));
  }
  if (operands.size() == 3) std::ranges::rotate(operands, operands.begin() + 1);
  operands.resize(3, c.out.id(llvm::Constant::getNullValue(sizes)));
  llvm::Type* range = c.call.getParamStructRetType(0);
  const Id made = c.out.emit(Op::OpBuildNDRange, range, operands);
  return c.emit(Op::OpStore, {c.out.id_as(c.value(0), range), made});
}

std::optional<Id> emit_queue_call(const BuiltinCall& c) {
  static const llvm::StringMap<Op> kOpcodes = {
      {"get_default_queue", Op::OpGetDefaultQueue},
      {"enqueue_marker", Op::OpEnqueueMarker},
      {"retain_event", Op::OpRetainEvent},
      {"release_event", Op::OpReleaseEvent},
      {"create_user_event", Op::OpCreateUserEvent},
      {"is_valid_event", Op::OpIsValidEvent},
      {"set_user_event_status", Op::OpSetUserEventStatus},
      {"capture_event_profiling_info", Op::OpCaptureEventProfilingInfo},
      {"__get_kernel_work_group_size_impl", Op::OpGetKernelWorkGroupSize},
      {"__get_kernel_preferred_work_group_size_multiple_impl",
       Op::OpGetKernelPreferredWorkGroupSizeMultiple},
      {"__get_kernel_max_sub_group_size_for_ndrange_impl", Op::OpGetKernelNDrangeMaxSubGroupSize},
      {"__get_kernel_sub_group_count_for_ndrange_impl", Op::OpGetKernelNDrangeSubGroupCount}};
  if (c.name.starts_with("__enqueue_kernel")) return write_enqueue(c);
  if (c.name.starts_with("ndrange_") && c.call.hasStructRetAttr()) return write_range(c);
  const Op opcode = kOpcodes.lookup(c.name);
  if (opcode == Op::OpNop) return std::nullopt;
  if (!c.name.ends_with("_impl"))
    return c.emit(opcode,
                  c.ids(0, {}, opcode == Op::OpEnqueueMarker ? device_event_type(c) : nullptr));
  Operands operands = c.call.arg_size() == 3 ? Operands{c.id(0)} : Operands();
  add_block(c, operands.size(), operands);
  return c.emit(opcode, operands);
}

}  // namespace

std::optional<Id> write_queue_call(const BuiltinCall& c) {
  const auto result = emit_queue_call(c);
  if (result) c.out.module.require(spv::Capability::DeviceEnqueue);
  return result;
}

}  // namespace clpack::ir
