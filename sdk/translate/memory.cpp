// Variables, loads, stores and copies.
#include <algorithm>

#include "sdk/translate/expressions.hpp"
#include "sdk/translate/instructions.hpp"

namespace clpack::sdk::translate {
namespace {

// An instruction's Memory Operands.
struct MemoryAccess {
  MemoryAccess(const Operation& op, size_t index, uint64_t natural_alignment) {
    using spirv::memory_access::kAligned;
    using spirv::memory_access::kVolatile;
    const uint32_t mask = op.word_or(index, 0);
    is_volatile = (mask & kVolatile) != 0;
    alignment = (mask & kAligned) != 0 ? op.word(index + 1) : natural_alignment;
    end = index + ((mask & kAligned) != 0 ? 2 : 1);
  }

  Text pointer(const std::string& struct_name, const Value& address) const {
    return pointer_to(cat(is_volatile ? "volatile " : "", struct_name), address);
  }

  bool is_volatile;
  uint64_t alignment;
  size_t end;  // the index of the next operand
};

// The same for an OpLoad or OpStore, whose pointer may be a variable that is declared volatile.
MemoryAccess access_through(const Operation& op, size_t pointer, size_t index, const Type& type) {
  MemoryAccess access(op, index, type.alignment);
  if (op.unit.module.decorations(op.word(pointer)).is_volatile) access.is_volatile = true;
  return access;
}

Text lvalue(const Operation& op, const Value& pointer, const Type& type,
            const MemoryAccess& access) {
  if (type.is_event_like()) return cat('*', pointer_to(type, pointer));
  const std::string struct_name =
      op.unit.types.access_struct(type, std::min(access.alignment, type.alignment));
  return cat(access.pointer(struct_name, pointer), "->m");
}

// Compilers load and store a vector of three as one of four. That is safe only at an address with
// the whole vector's alignment.
bool needs_three_lane_access(const Type& type, const MemoryAccess& access) {
  return type.lanes == 3 && access.alignment < type.alignment &&
         access.alignment >= type.element->alignment;
}

// vload3 and vstore3 take no volatile pointer.
Text volatile_lane(const Operation& op, const Value& pointer, const Type& type, int lane) {
  const Type& element = *type.element;
  const std::string struct_name = op.unit.types.access_struct(element, element.alignment);
  return cat(pointer_to(cat("volatile ", struct_name), pointer), '[', lane, "].m");
}

void load_value(const Operation& op) {
  const Type& type = op.type();
  const Value& pointer = op[2];
  if (pointer.is_built_in_address) {
    if (type.is_vector())
      return op.alias({.text = pointer.text, .work_item_function = pointer.work_item_function});
    if (pointer.work_item_function.empty()) return op.yield('(', type, ')', pointer);
    return op.yield('(', type, ')', pointer.work_item_function, "(0)");
  }
  if (type.is_handle()) {
    const auto stored = op.scope.stored_handles.find(op.word(2));
    if (stored == op.scope.stored_handles.end()) unsupported("an image, sampler or pipe in memory");
    return op.alias(stored->second);
  }
  const MemoryAccess access = access_through(op, 2, 3, type);
  if (needs_three_lane_access(type, access)) {
    if (!access.is_volatile)
      return op.compute("vload3(0,", pointer_to(*type.element, pointer), ')');
    const auto lane = [&](int i) { return volatile_lane(op, pointer, type, i); };
    return op.compute('(', type, ")(", lane(0), ',', lane(1), ',', lane(2), ')');
  }
  op.compute(lvalue(op, pointer, type, access));
}

// PoCL makes an array of a private variable, with an element for each work-item. The end of the
// first element's lifetime then frees the whole array's place on the stack for other variables. So
// this declares v<id> with a lifetime that has a start and no end. Without any start, LLVM's
// inliner would add both.
void declare_with_endless_lifetime(Scope& scope, const Text& declaration, uint32_t id) {
  Output& output = scope.unit.output;
  const std::string start = output.name("start_lifetime");
  if (output.is_new(start)) {
    output.declare("void ", start, "(long,__private void*)__asm(\"llvm.lifetime.start.p0\");\n");
  }
  scope.skipped_declarations += declaration;
  scope.write_line(start, "(sizeof v", id, ",&v", id, ");");
}

// For up to 16 bytes, clang fills in the elements that an initializer leaves out with a loop. For
// more it calls memset.
Text zero_bytes(const std::string& struct_name, uint64_t size) {
  constexpr uint64_t kLargestLoop = 16;
  Text zeros = "0";
  for (uint64_t i = 1; i < size && size <= kLargestLoop; ++i) zeros += ",0";
  return cat('(', struct_name, "){{", zeros, "}}");
}

// Unoptimized modules put each image and sampler in a variable, once.
void store_handle(const Operation& op) {
  const auto [stored, is_first] = op.scope.stored_handles.try_emplace(op.word(0), op[1]);
  if (!is_first && stored->second.text != op[1].text) {
    unsupported("a choice between images, samplers or pipes at run time");
  }
}

void store_value(const Operation& op) {
  const Type& type = *op[1].type;
  if (type.is_handle()) return store_handle(op);
  const MemoryAccess access = access_through(op, 0, 2, type);
  if (needs_three_lane_access(type, access)) {
    if (!access.is_volatile)
      return op.statement("vstore3(", op[1], ",0,", pointer_to(*type.element, op[0]), ')');
    for (int i = 0; i < 3; ++i)
      op.statement(volatile_lane(op, op[0], type, i), "=(", op[1], ").s", i);
    return;
  }
  // As bytes, since rusticl 22.3 crashes on a zeroed struct with a vector of three.
  if (type.is_aggregate() && type.size != 0 &&
      op.unit.module.definition(op.word(1)).opcode() == Op::ConstantNull) {
    const std::string struct_name = op.unit.types.bytes_struct(type.size, access.alignment);
    return op.statement('*', access.pointer(struct_name, op[0]), '=',
                        zero_bytes(struct_name, type.size));
  }
  op.statement(lvalue(op, op[0], type, access), '=', op[1]);
}

void declare_private_variable(const Operation& op) {
  const Type& type = op.type().target();
  if (type.is_handle()) return op.alias({});
  const uint32_t id = op.word(1);
  const uint32_t alignment = op.decorations().alignment;
  const Text declaration = cat(
      type.is_pointer() ? cat(type.stored_name) : cat(type), " v", id,
      alignment > type.alignment ? cat(" __attribute__((aligned(", alignment, ")))") : "", ";\n");
  if (op.unit.dialect == Dialect::pocl7) {
    declare_with_endless_lifetime(op.scope, declaration, id);
  } else {
    op.scope.declarations += declaration;
  }
  op.alias({.text = cat("(&v", id, ')')});
  if (op.count() > 3) op.statement('v', id, type.is_pointer() ? ".p=" : "=", op[3]);
}

bool points_to_zeros(const Operation& op, const Value& pointer) {
  const ModuleIndex& module = op.unit.module;
  return pointer.base_variable != 0 && pointer.type->storage == StorageClass::UniformConstant &&
         module.definition(module.definition(pointer.base_variable).operand_or(3, 0)).opcode() ==
             Op::ConstantNull;
}

void copy_memory(const Operation& op) {
  const bool is_sized = op.opcode() == Op::CopyMemorySized;
  const Type& type = op[0].type->target();
  const uint64_t natural_alignment = is_sized ? 1 : type.alignment;
  const MemoryAccess to(op, is_sized ? 3 : 2, natural_alignment);
  const MemoryAccess from = to.end < op.count() ? MemoryAccess(op, to.end, natural_alignment) : to;
  const std::optional<uint64_t> size = is_sized ? op.constant(2) : type.size;
  if (!size) {
    return op.statement("for(ulong i=0;i<", op[2], ";++i)", to.pointer("uchar", op[0]),
                        "[i]=", from.pointer("uchar", op[1]), "[i]");
  }
  if (*size == 0) return;
  const std::string struct_name =
      op.unit.types.bytes_struct(*size, std::min(to.alignment, from.alignment));
  op.statement('*', to.pointer(struct_name, op[0]), '=',
               points_to_zeros(op, op[1]) ? zero_bytes(struct_name, *size)
                                          : cat('*', from.pointer(struct_name, op[1])));
}

}  // namespace

bool translate_memory(const Operation& op) {
  switch (op.opcode()) {
    case Op::Variable:
      declare_private_variable(op);
      return true;
    case Op::Load:
      load_value(op);
      return true;
    case Op::Store:
      store_value(op);
      return true;
    case Op::CopyMemory:
    case Op::CopyMemorySized:
      copy_memory(op);
      return true;
    default:
      return false;
  }
}

}  // namespace clpack::sdk::translate
