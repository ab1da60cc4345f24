#include <llvm/Support/CommandLine.h>

#include "packer/compiler/llvm/back_end.hpp"
#include "packer/compiler/llvm/nvptx/nvptx.hpp"

namespace clpack::ir::nvptx {
namespace {

// LLVM has some settings only as options of the process, which goes on to serve other targets.
class ScopedOption {
 public:
  ScopedOption(llvm::StringRef name, llvm::StringRef value)
      : option_(*llvm::cl::getRegisteredOptions()[name]) {
    option_.addOccurrence(0, name, value);
  }
  ScopedOption(const ScopedOption&) = delete;
  ScopedOption& operator=(const ScopedOption&) = delete;
  ~ScopedOption() { option_.reset(); }

 private:
  llvm::cl::Option& option_;
};

// The local memory of builtins/collectives.cl.
void supply_warp_totals(llvm::Module& module) {
  constexpr unsigned kMostWarps = 32;
  llvm::Function* getter = module.getFunction("__clpack_warp_totals");
  if (getter == nullptr) return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", getter));
  llvm::Type* type = llvm::ArrayType::get(builder.getInt64Ty(), kMostWarps);
  builder.CreateRet(new llvm::GlobalVariable(
      module, type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type),
      "__clpack_totals", nullptr, llvm::GlobalValue::NotThreadLocal, kLocalSpace));
  getter->setLinkage(llvm::GlobalValue::InternalLinkage);
}

}  // namespace

std::vector<uint8_t> generate_ptx(llvm::Module& module, const protocol::RequestT& request) {
  BackEnd back_end(module);
  // LLVM or ptxas may fuse any product with an addition. lower_arithmetic protects those that the
  // source does not let be fused.
  back_end.machine().Options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
  const MathOptions math(request.arguments);
  const bool is_exact = math.rounds_division_and_roots;
  const std::array<ScopedOption, 4> options = {{
      {"nvptx-prec-divf32", is_exact          ? "2"
                            : math.is_relaxed ? "0"
                                              : "1"},  // .rn, .approx or .full
      {"nvptx-prec-sqrtf32", is_exact ? "true" : "false"},
      {"unroll-max-count", "4"},  // for partial unrolling, as in NVIDIA's compiler
      // A call is costly on a GPU, and hides its pointers' address spaces.
      {"inline-threshold", "3000"},
  }};
  const std::string attributes = attributes_section(module);

  check_kernel_names(module);
  legalize_instructions(module);
  lower_arithmetic(module);
  back_end.link(builtin_library());
  for (const std::string& path : request.libraries) back_end.link_file(path);
  supply_warp_totals(module);
  apply_math_options(module, math);
  require_group_sizes(module);
  prepare_images(module);

  back_end.optimize(unroll_array_loops);

  bind_images(module);
  lower_printf(module);
  legalize_variables(module);
  back_end.check_resolved({"vprintf"});
  std::vector<uint8_t> text = back_end.emit(llvm::CodeGenFileType::AssemblyFile);
  text.insert(text.end(), attributes.begin(), attributes.end());
  return text;
}

}  // namespace clpack::ir::nvptx
