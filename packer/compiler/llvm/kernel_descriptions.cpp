// What a driver would say of each kernel, had it built the source.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "packer/compiler/llvm/passes.hpp"

namespace clpack::ir {
namespace {

// From CL/cl.h. The address qualifiers are in the order of clang's kernel_arg_addr_space: private,
// global, constant and local.
constexpr std::array<uint32_t, 4> kAddressQualifiers = {0x119E, 0x119B, 0x119D, 0x119C};
constexpr uint32_t kFirstAccessQualifier = 0x11A0;
constexpr std::array<llvm::StringRef, 3> kAccessQualifiers = {"read_only", "write_only",
                                                              "read_write"};
constexpr std::array<llvm::StringRef, 4> kTypeQualifierBits = {"const", "restrict", "volatile",
                                                               "pipe"};

uint64_t number_in(const llvm::MDOperand& operand) {
  return llvm::mdconst::extract<llvm::ConstantInt>(operand)->getZExtValue();
}

std::unique_ptr<protocol::ArgumentT> describe_argument(const llvm::Function& kernel,
                                                       unsigned position) {
  auto argument = std::make_unique<protocol::ArgumentT>();
  argument->name = argument_text(kernel, "kernel_arg_name", position);
  argument->type = argument_text(kernel, "kernel_arg_type", position);
  const uint64_t space =
      number_in(kernel.getMetadata("kernel_arg_addr_space")->getOperand(position));
  argument->address = kAddressQualifiers[space < kAddressQualifiers.size() ? space : 1];
  // CL_KERNEL_ARG_ACCESS_NONE follows the others.
  const llvm::StringRef access = argument_text(kernel, "kernel_arg_access_qual", position);
  argument->access =
      kFirstAccessQualifier +
      static_cast<uint32_t>(llvm::find(kAccessQualifiers, access) - kAccessQualifiers.begin());
  const llvm::StringRef qualifiers = argument_text(kernel, "kernel_arg_type_qual", position);
  for (size_t bit = 0; bit < kTypeQualifierBits.size(); ++bit) {
    if (qualifiers.contains(kTypeQualifierBits[bit])) argument->type_qualifier |= 1U << bit;
  }
  return argument;
}

// The operands of a vec_type_hint are a value of the type, and whether that is signed.
std::string hinted_type_name(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  constexpr std::array kIntegers = {"char", "short", "int", "long"};
  constexpr std::array kReals = {"", "half", "float", "double"};
  const unsigned size = llvm::Log2_32_Ceil(std::clamp(type->getScalarSizeInBits() / 8, 1U, 8U));
  std::string name = type->isFPOrFPVectorTy() ? kReals[size] : kIntegers[size];
  if (!type->isFPOrFPVectorTy() && number_in(hint.getOperand(1)) == 0) name.insert(0, "u");
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? name + llvm::utostr(vector->getNumElements()) : name;
}

std::string kernel_attributes(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name :
       {"work_group_size_hint", "reqd_work_group_size", "intel_reqd_sub_group_size"}) {
    const llvm::MDNode* sizes = kernel.getMetadata(name);
    if (sizes == nullptr) continue;
    std::vector<std::string> numbers;
    for (const llvm::MDOperand& size : sizes->operands())
      numbers.push_back(llvm::utostr(number_in(size)));
    attributes.push_back(name + ('(' + llvm::join(numbers, ",") + ')'));
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    attributes.push_back("vec_type_hint(" + hinted_type_name(*hint) + ')');
  }
  return llvm::join(attributes, " ");
}

// clang puts each kernel's code into a function of this name, which the kernel and its other
// callers call. So this must run before inline_kernel_bodies.
constexpr llvm::StringRef kBodyPrefix = "__clang_ocl_kern_imp_";

std::vector<llvm::StringRef> kernels_by_first_call(const llvm::Module& module) {
  llvm::SetVector<llvm::StringRef, std::vector<llvm::StringRef>> names;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      llvm::StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
      if (name.consume_front(kBodyPrefix)) names.insert(name);
    }
  }
  return names.takeVector();
}

}  // namespace

void describe_kernels(const llvm::Module& module, protocol::AnswerT& answer) {
  std::vector<llvm::StringRef> defined;
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!is_kernel(function) || name.starts_with(kBodyPrefix)) continue;
    defined.push_back(name);
    auto& kernel = *answer.kernels.emplace_back(std::make_unique<protocol::KernelT>());
    kernel.name = name;
    kernel.attributes = kernel_attributes(function);
    for (unsigned i = 0; i < function.arg_size(); ++i) {
      kernel.arguments.push_back(describe_argument(function, i));
    }
    if (const llvm::MDNode* size = function.getMetadata("reqd_work_group_size")) {
      for (const llvm::MDOperand& extent : size->operands())
        kernel.local_size.push_back(number_in(extent));
    }
  }
  const std::vector<llvm::StringRef> mentioned = kernels_by_first_call(module);
  if (mentioned != defined && mentioned.size() == defined.size()) {
    answer.order_of_mention = llvm::join(mentioned, ";");
  }
}

}  // namespace clpack::ir
