#include "packer/compiler/llvm/spirv/module_writer.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

#include "packer/compiler/llvm/exports.hpp"
#include "packer/compiler/llvm/passes.hpp"
#include "packer/compiler/llvm/spirv/function_writer.hpp"
#include "sdk/spirv/opencl_std.hpp"
#include "sdk/spirv/optional_fma.hpp"

namespace clpack::ir {
namespace {

using spv::Op;

uint64_t metadata_number(const llvm::MDNode& list, unsigned position) {
  return llvm::mdconst::extract<llvm::ConstantInt>(list.getOperand(position))->getZExtValue();
}

// clang has already fused each a*b+c that the source allows, so no other product may be fused.
bool has_unfused_product(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& product) {
    return product.getOpcode() == llvm::Instruction::FMul && !product.hasAllowContract() &&
           llvm::any_of(product.users(), [](const llvm::User* user) {
             const unsigned opcode = llvm::Operator::getOpcode(user);
             return opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub;
           });
  });
}

// The operand of VecTypeHint: the elements' type in the low half, and their count in the high half.
uint32_t vector_type_hint(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const uint32_t element =
      llvm::Log2_32(type->getScalarSizeInBits() / 8) + (type->isFPOrFPVectorTy() ? 3 : 0);
  return (vector != nullptr ? vector->getNumElements() << 16U : 0) | element;
}

class ModuleWriter {
 public:
  explicit ModuleWriter(llvm::Module& module) : module_(module), declared_(module.getContext()) {}

  std::vector<uint32_t> write(bool has_optional_fma) {
    write_functions();
    Section entry_points;
    for (const llvm::Function& function : module_) {
      if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL &&
          !function.isDeclaration()) {
        write_entry_point(function, entry_points);
      } else if (is_library_entry_point(function)) {
        declared_.require(spv::Capability::Linkage);
        declared_.decorations.add(
            Op::OpDecorate, {declared_.function(function), spv::Decoration::LinkageAttributes},
            function.getName(), {spv::LinkageType::Export});
      }
    }
    Section all;
    all.words = {spv::MagicNumber, 0x10000 | declared_.minor_version << 8U, 0, declared_.id_bound(),
                 0};
    declared_.require(spv::Capability::Addresses);
    declared_.require(spv::Capability::Kernel);
    if (entry_points.words.empty()) declared_.require(spv::Capability::Linkage);
    for (const spv::Capability capability : declared_.capabilities)
      all.add(Op::OpCapability, {capability});
    for (const std::string& extension : declared_.extensions)
      all.add(Op::OpExtension, {}, extension);
    all.add(Op::OpExtInstImport, {Declarations::kOpenClInstructions},
            sdk::spirv::opencl_std::kSetName);
    const auto addressing = module_.getDataLayout().getPointerSizeInBits() == 32
                                ? spv::AddressingModel::Physical32
                                : spv::AddressingModel::Physical64;
    all.add(Op::OpMemoryModel, {addressing, spv::MemoryModel::OpenCL});
    all.append(entry_points);
    all.append(modes_);
    // Intel's drivers link the built-in functions of this version.
    const llvm::MDNode& version = *module_.getNamedMetadata("opencl.ocl.version")->getOperand(0);
    all.add(Op::OpSource, {spv::SourceLanguage::OpenCL_C, metadata_number(version, 0) * 100'000 +
                                                              metadata_number(version, 1) * 1000});
    if (has_optional_fma) all.add(Op::OpSourceExtension, {}, sdk::spirv::kOptionalFma);
    for (const Section* part :
         {&names_, &declared_.decorations, &declared_.definitions, &functions_})
      all.append(*part);
    return std::move(all.words);
  }

 private:
  // Each function comes after those that it calls, so it is known whether they forbid contraction.
  void write_functions() {
    llvm::CallGraph graph(module_);
    size_t helpers = 0;
    for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
      llvm::Function* function = group->front()->getFunction();
      if (function == nullptr || function->isDeclaration()) continue;
      if (group.hasCycle()) refuse(*function, "OpenCL C has no recursion");
      FunctionWriter(declared_, pointees_).write(*function, functions_);
      const auto callee_forbids = [&](const auto& call) {
        return forbids_contraction_.contains(call.second->getFunction());
      };
      if (has_unfused_product(*function) || llvm::any_of(*group->front(), callee_forbids))
        forbids_contraction_.insert(function);
      // Clover crashes on a helper without a name.
      if (function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL) continue;
      names_.add(Op::OpName, {declared_.function(*function)}, "__f" + std::to_string(++helpers));
    }
  }

  void write_entry_point(const llvm::Function& kernel, Section& out) {
    using Mode = spv::ExecutionMode;
    const Id id = declared_.function(kernel);
    Operands inputs;
    for (const auto& [which, input] : declared_.inputs) inputs.emplace_back(input);
    out.add(Op::OpEntryPoint, {spv::ExecutionModel::Kernel, id}, kernel.getName(), inputs);

    if (forbids_contraction_.contains(&kernel))
      modes_.add(Op::OpExecutionMode, {id, Mode::ContractionOff});
    for (const auto& [name, mode] : {std::pair("reqd_work_group_size", Mode::LocalSize),
                                     {"work_group_size_hint", Mode::LocalSizeHint},
                                     {"intel_reqd_sub_group_size", Mode::SubgroupSize}}) {
      const llvm::MDNode* sizes = kernel.getMetadata(name);
      if (sizes == nullptr) continue;
      Operands operands = {id, mode};
      for (unsigned i = 0; i < sizes->getNumOperands(); ++i)
        operands.emplace_back(metadata_number(*sizes, i));
      modes_.add(Op::OpExecutionMode, operands);
      if (mode != Mode::SubgroupSize) continue;
      declared_.require(spv::Capability::SubgroupDispatch);
      declared_.require_version(1);
    }
    if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
      modes_.add(Op::OpExecutionMode, {id, Mode::VecTypeHint, vector_type_hint(*hint)});
    }
  }

  llvm::Module& module_;
  Declarations declared_;
  Pointees pointees_;
  llvm::DenseSet<const llvm::Function*> forbids_contraction_;
  Section modes_;
  Section names_;
  Section functions_;
};

}  // namespace

std::vector<uint8_t> write_spirv(llvm::Module& module, bool has_optional_fma) {
  const std::vector<uint32_t> words = ModuleWriter(module).write(has_optional_fma);
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  return {bytes, bytes + words.size() * sizeof(uint32_t)};
}

}  // namespace clpack::ir
