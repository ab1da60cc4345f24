// SPIR-V has atomics of 32 and 64 bits only. A narrower one works on the word that holds it.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

constexpr unsigned kWordBytes = 4;

// The aligned word around a narrow value in memory.
class EnclosingWord {
 public:
  EnclosingWord(llvm::Value* pointer, llvm::Type* type, llvm::IRBuilder<>& builder)
      : b_(builder), type_(type), bits_(builder.getIntNTy(type->getPrimitiveSizeInBits())) {
    llvm::Type* index = b_.GetInsertBlock()->getDataLayout().getIndexType(pointer->getType());
    llvm::Value* offset = b_.CreateAnd(b_.CreatePtrToInt(pointer, index), kWordBytes - 1);
    shift_ = b_.CreateShl(b_.CreateTrunc(offset, b_.getInt32Ty()), 3);
    address_ = b_.CreatePtrAdd(pointer, b_.CreateNeg(offset));
  }

  llvm::Value* load() const { return part_of(load_word()); }

  // Replaces the value with `change(old)`, and gives the old one. It tries again whenever another
  // work-item has changed any byte of the word meanwhile.
  llvm::Value* update(llvm::function_ref<llvm::Value*(llvm::Value*)> change) const {
    llvm::Value* first = load_word();
    llvm::BasicBlock* before = b_.GetInsertBlock();
    llvm::BasicBlock* after = before->splitBasicBlock(b_.GetInsertPoint());
    auto* loop = llvm::BasicBlock::Create(b_.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    b_.SetInsertPoint(loop);
    llvm::PHINode* word = b_.CreatePHI(b_.getInt32Ty(), 2);
    llvm::Value* old = part_of(word);
    llvm::Value* changed = b_.CreateBitCast(change(old), bits_);
    llvm::Value* flipped = b_.CreateXor(b_.CreateBitCast(old, bits_), changed);
    flipped = b_.CreateShl(b_.CreateZExt(flipped, b_.getInt32Ty()), shift_);
    llvm::Value* outcome = b_.CreateAtomicCmpXchg(address_, word, b_.CreateXor(word, flipped),
                                                  llvm::Align(kWordBytes), kOrder, kOrder);
    word->addIncoming(first, before);
    word->addIncoming(b_.CreateExtractValue(outcome, 0), loop);
    b_.CreateCondBr(b_.CreateExtractValue(outcome, 1), after, loop);
    b_.SetInsertPoint(after->begin());
    return old;
  }

 private:
  static constexpr auto kOrder = llvm::AtomicOrdering::Monotonic;

  llvm::Value* load_word() const {
    llvm::LoadInst* word = b_.CreateAlignedLoad(b_.getInt32Ty(), address_, llvm::Align(kWordBytes));
    word->setAtomic(kOrder);
    return word;
  }

  llvm::Value* part_of(llvm::Value* word) const {
    return b_.CreateBitCast(b_.CreateTrunc(b_.CreateLShr(word, shift_), bits_), type_);
  }

  llvm::IRBuilder<>& b_;
  llvm::Type* type_;
  llvm::Type* bits_;
  llvm::Value* shift_;
  llvm::Value* address_;
};

bool is_narrow_atomic(const llvm::Instruction& instruction) {
  return instruction.isAtomic() && !llvm::isa<llvm::FenceInst>(instruction) &&
         is_narrower_than_word(instruction.getAccessType());
}

llvm::Value* widen_atomic(llvm::Instruction& instruction, llvm::IRBuilder<>& builder) {
  if (!is_narrow_atomic(instruction)) return nullptr;
  const auto word_at = [&](llvm::Value* pointer) {
    return EnclosingWord(pointer, instruction.getAccessType(), builder);
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return word_at(load->getPointerOperand()).load();
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    word_at(store->getPointerOperand()).update([&](llvm::Value* /*old*/) {
      return store->getValueOperand();
    });
    return store;
  }
  if (auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return word_at(change->getPointerOperand()).update([&](llvm::Value* old) {
      return llvm::buildAtomicRMWValue(change->getOperation(), builder, old,
                                       change->getValOperand());
    });
  }
  auto& swap = llvm::cast<llvm::AtomicCmpXchgInst>(instruction);
  llvm::Value* was_equal = nullptr;
  llvm::Value* found = word_at(swap.getPointerOperand()).update([&](llvm::Value* old) {
    was_equal = builder.CreateICmpEQ(old, swap.getCompareOperand());
    return builder.CreateSelect(was_equal, swap.getNewValOperand(), old);
  });
  return make_pair(builder, swap.getType(), found, was_equal);
}

// No enclosing word may reach outside its variable, so each variable gets whole words.
void pad_to_words(llvm::GlobalVariable& variable) {
  if (variable.isDeclaration() || variable.isConstant()) return;
  const llvm::DataLayout& layout = variable.getDataLayout();
  variable.setAlignment(std::max(variable.getPointerAlignment(layout), llvm::Align(kWordBytes)));
  const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
  if (size % kWordBytes == 0) return;
  llvm::Constant* value = variable.getInitializer();
  llvm::Type* padding = llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()),
                                             kWordBytes - size % kWordBytes);
  variable.replaceInitializer(llvm::ConstantStruct::getAnon(
      {value, llvm::isa<llvm::UndefValue>(value) ? llvm::UndefValue::get(padding)
                                                 : llvm::Constant::getNullValue(padding)}));
}

}  // namespace

bool is_narrower_than_word(const llvm::Type* type) {
  return !type->isPointerTy() && type->getPrimitiveSizeInBits() < kWordBytes * 8;
}

void widen_narrow_atomics(llvm::Module& module) {
  const auto has_one = [](llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), is_narrow_atomic);
  };
  if (llvm::none_of(module, has_one)) return;
  for (llvm::GlobalVariable& variable : module.globals()) pad_to_words(variable);
  rewrite_instructions(module, widen_atomic);
}

}  // namespace clpack::ir
