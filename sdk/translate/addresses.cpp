// Pointer arithmetic.
#include <algorithm>

#include "sdk/translate/expressions.hpp"
#include "sdk/translate/instructions.hpp"

namespace clpack::sdk::translate {
namespace {

// The address of the `index`th `element` from `address`. C's pointer arithmetic must stay inside an
// object, so a step that may leave it is made on integers.
Text element_address(const Text& pointer_type, const Text& address, const Value& index,
                     const Type& element, bool is_in_bounds) {
  if (is_in_bounds) return cat("((", pointer_type, ')', address, '+', as_signed(index), ')');
  return cat("((", pointer_type, ")((ulong)", address, "+(ulong)", as_signed(index), '*',
             element.size, "ul))");
}

// A built-in variable is no memory here, so only the whole and its components have addresses.
void built_in_component(const Operation& op) {
  const Value& base = op[2];
  size_t index = 3;
  while (index < op.count() && op.constant(index) == 0U) ++index;
  if (index == op.count()) return op.alias(base);
  if (base.work_item_function.empty() || index + 1 != op.count() ||
      op.type().target().size != sizeof(uint64_t)) {
    unsupported("arithmetic on the address of a built-in variable");
  }
  op.alias({.text = cat(base.work_item_function, "((uint)", op[index], ')'),
            .is_built_in_address = true});
}

void access_chain(const Operation& op) {
  const Value& base = op[2];
  if (base.is_built_in_address) return built_in_component(op);
  const Op opcode = op.opcode();
  const bool is_in_bounds =
      opcode == Op::InBoundsAccessChain || opcode == Op::InBoundsPtrAccessChain;
  const Type* type = &base.type->target();
  const std::string_view space = address_space(base.type->storage);
  Text address = base.text;
  bool moves = false;
  size_t index = 3;
  if (opcode == Op::PtrAccessChain || opcode == Op::InBoundsPtrAccessChain) {
    moves = op.constant(index) != 0U;
    if (moves) {
      address = is_in_bounds ? cat('(', address, '+', as_signed(op[index]), ')')
                             : element_address(cat(*base.type), address, op[index], *type, false);
    }
    ++index;
  }
  for (; index < op.count(); ++index) {
    const std::optional<uint64_t> known = op.constant(index);
    moves = moves || known != 0U;
    const Type& whole = *type;
    if (whole.kind == Op::TypeStruct && !known) fail_malformed();
    type = &whole.part(known.value_or(0));
    if (whole.kind == Op::TypeStruct) {
      // Not by its name: the struct may lie unaligned, and NVIDIA's compiler would take it not to.
      address = cat("((", space, type->stored_name, "*)((", space, "uchar*)", address, '+',
                    whole.offsets[*known], "ul))");
    } else {
      const bool is_inside = known && *known <= whole.size / std::max<uint64_t>(type->size, 1);
      address = element_address(cat(space, type->stored_name, '*'), address, op[index], *type,
                                is_in_bounds || is_inside);
    }
    op.unit.output.charge(address.size());
  }
  if (base.base_variable != 0 && !moves) {
    return op.alias({.text = cat("((", op.type(), ')', op.scope.value(base.base_variable), ')'),
                     .base_variable = base.base_variable});
  }
  op.yield(type == &op.type().target() ? "" : cat('(', op.type(), ')'), address);
}

}  // namespace

bool translate_address(const Operation& op) {
  switch (op.opcode()) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain:
      access_chain(op);
      return true;
    case Op::PtrDiff:
      op.yield('(', op.type(), ")(", op[2], '-', op[3], ')');
      return true;
    default:
      return false;
  }
}

}  // namespace clpack::sdk::translate
