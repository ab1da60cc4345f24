// Types in memory that SPIR-V cannot name are replaced by bytes, and addressed by the byte.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/ReplaceConstant.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

constexpr unsigned kConstantSpace = 2;

// One instruction lists all of a table's elements, and has at most 65,535 words.
constexpr uint64_t kLongestRow = 32768;

bool is_spirv_memory_type(llvm::Type* type) {
  if (type->isAggregateType() && type->isEmptyTy()) return false;
  if (type->isAggregateType()) return llvm::all_of(type->subtypes(), is_spirv_memory_type);
  return is_spirv_value_type(type) && !type->isIntOrIntVectorTy(1);
}

bool has_long_row(llvm::Type* type) {
  return type->getNumContainedTypes() > kLongestRow ||
         (type->isArrayTy() && type->getArrayNumElements() > kLongestRow) ||
         llvm::any_of(type->subtypes(), has_long_row);
}

bool holds_addresses(llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holds_addresses);
}

// `to` starts as zeros. Reading a table by its elements would make an LLVM object of each.
void copy_bytes(llvm::Constant* from, char* to, const llvm::DataLayout& layout) {
  llvm::Type* type = from->getType();
  if (const auto* table = llvm::dyn_cast<llvm::ConstantDataSequential>(from)) {
    llvm::copy(table->getRawDataValues(), to);
  } else if (llvm::isa<llvm::ConstantArray, llvm::ConstantStruct>(from)) {
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    for (const llvm::Use& part : from->operands()) {
      const unsigned i = part.getOperandNo();
      const uint64_t offset = record != nullptr
                                  ? layout.getStructLayout(record)->getElementOffset(i)
                                  : i * layout.getTypeAllocSize(part->getType());
      copy_bytes(llvm::cast<llvm::Constant>(part), to + offset, layout);
    }
  } else if (!from->isNullValue() && !llvm::isa<llvm::UndefValue>(from)) {
    for (uint64_t i = 0; i < layout.getTypeStoreSize(type); ++i) {
      const auto* byte = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
          from, llvm::Type::getInt8Ty(from->getContext()), llvm::APInt(64, i), layout));
      if (byte != nullptr) to[i] = static_cast<char>(byte->getZExtValue());
    }
  }
}

// The same bytes, and zeros after them, as rows of words. Wide words make the fewest instructions.
llvm::Constant* as_words(llvm::GlobalVariable& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  llvm::Constant* initializer = variable.getInitializer();
  llvm::Type* word = llvm::Type::getInt64Ty(variable.getContext());
  const uint64_t count =
      std::max<uint64_t>(1, llvm::divideCeil(layout.getTypeAllocSize(initializer->getType()), 8));
  const uint64_t row_size = llvm::divideCeil(count, llvm::divideCeil(count, kLongestRow));
  auto* type =
      llvm::ArrayType::get(llvm::ArrayType::get(word, row_size), llvm::divideCeil(count, row_size));
  if (llvm::isa<llvm::UndefValue>(initializer)) return llvm::UndefValue::get(type);

  std::vector<uint64_t> words(row_size * type->getNumElements());
  copy_bytes(initializer, reinterpret_cast<char*>(words.data()), layout);
  std::vector<llvm::Constant*> rows;
  for (uint64_t start = 0; start < words.size(); start += row_size) {
    rows.push_back(llvm::ConstantDataArray::get(variable.getContext(),
                                                llvm::ArrayRef(words).slice(start, row_size)));
  }
  return llvm::ConstantArray::get(type, rows);
}

void legalize_variable(llvm::GlobalVariable& variable) {
  if (variable.isDeclaration()) refuse_undefined(variable, variable.getName());
  llvm::Constant* initializer = variable.getInitializer();
  const bool lists_elements =
      !initializer->isNullValue() && !llvm::isa<llvm::UndefValue>(initializer);
  llvm::Type* type = initializer->getType();
  if (is_spirv_memory_type(type) && !(lists_elements && has_long_row(type))) return;
  if (lists_elements && holds_addresses(type)) {
    refuse(variable,
           "SPIR-V cannot hold a table of pointers that is this long or has such members");
  }
  variable.setAlignment(
      std::max(variable.getPointerAlignment(variable.getDataLayout()), llvm::Align(8)));
  variable.replaceInitializer(as_words(variable));
}

llvm::Value* legalize_access(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  if (llvm::isa<llvm::StoreInst>(instruction) && llvm::getLoadStoreType(&instruction)->isEmptyTy())
    return &instruction;
  if (llvm::isa<llvm::LoadInst>(instruction) && instruction.getType()->isEmptyTy())
    return llvm::Constant::getNullValue(instruction.getType());
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    const auto size = variable->getAllocationSize(layout);
    if (size &&
        (variable->isArrayAllocation() || !is_spirv_memory_type(variable->getAllocatedType()))) {
      variable->setAllocatedType(
          llvm::ArrayType::get(builder.getInt8Ty(), std::max<uint64_t>(*size, 1)));
      variable->setOperand(0, builder.getInt32(1));
    }
  }
  auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (address == nullptr || is_spirv_memory_type(address->getSourceElementType())) return nullptr;
  return builder.CreatePtrAdd(address->getPointerOperand(),
                              llvm::emitGEPOffset(&builder, layout, address, true));
}

// clang keeps some initializers of private variables at program scope, where SPIR-V has no private
// memory. Each function that reads one copies it from constant memory.
void move_to_constant_memory(llvm::GlobalVariable& variable) {
  llvm::Type* type = variable.getValueType();
  const llvm::Align alignment = variable.getPointerAlignment(variable.getDataLayout());
  auto* moved = new llvm::GlobalVariable(
      *variable.getParent(), type, true, llvm::GlobalValue::InternalLinkage,
      variable.getInitializer(), "", nullptr, llvm::GlobalValue::NotThreadLocal, kConstantSpace);
  moved->setAlignment(alignment);
  llvm::DenseMap<llvm::Function*, llvm::AllocaInst*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) refuse(variable, "SPIR-V has no private memory at program scope");
    llvm::AllocaInst*& copy = copies[user->getFunction()];
    if (copy == nullptr) {
      llvm::IRBuilder<> builder(
          &*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      copy = add_variable(builder, type);
      copy->setAlignment(alignment);
      builder.CreateMemCpy(copy, alignment, moved, alignment,
                           variable.getDataLayout().getTypeAllocSize(type));
    }
    use.set(copy);
  }
  variable.eraseFromParent();
}

void collect_expressions(llvm::Value* value, llvm::SetVector<llvm::Constant*>& expressions) {
  if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) return;
  auto* constant = llvm::cast<llvm::Constant>(value);
  if (llvm::isa<llvm::ConstantExpr>(constant) && !expressions.insert(constant)) return;
  for (llvm::Value* part : constant->operands()) collect_expressions(part, expressions);
}

// Drivers read instructions better than OpSpecConstantOp.
void expand_constant_expressions(llvm::Module& module) {
  llvm::SetVector<llvm::Constant*> expressions;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::Value* operand : instruction.operands()) {
        collect_expressions(operand, expressions);
      }
    }
  }
  llvm::convertUsersOfConstantsToInstructions(expressions.getArrayRef(), nullptr, true, true);
}

}  // namespace

void fill_memory(llvm::IRBuilder<>& builder, llvm::Value* to, llvm::Align alignment, uint8_t value,
                 uint64_t size) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const std::vector<uint8_t> values(size, value);
  llvm::Constant* bytes = llvm::ConstantDataArray::get(module.getContext(), values);
  const std::string name = "__clpack_fill_" + llvm::utostr(value) + '_' + llvm::utostr(size);
  llvm::GlobalVariable* from = module.getOrInsertGlobal(name, bytes->getType(), [&] {
    return new llvm::GlobalVariable(module, bytes->getType(), true,
                                    llvm::GlobalValue::InternalLinkage, bytes, name, nullptr,
                                    llvm::GlobalValue::NotThreadLocal, kConstantSpace);
  });
  from->setAlignment(std::max(from->getAlign().valueOrOne(), alignment));
  builder.CreateMemCpy(to, alignment, from, alignment, size);
}

void legalize_memory(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) legalize_variable(variable);
  expand_constant_expressions(module);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() == 0) move_to_constant_memory(variable);
  }
  rewrite_instructions(module, legalize_access);
}

}  // namespace clpack::ir
