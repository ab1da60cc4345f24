// clpack-llvm: answers the requests of ../protocol.fbs on its standard streams, until they close.
// Each message follows its size, as 8 bytes.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/thread.h>

#include <cstdio>

#include "packer/compiler/llvm/back_end.hpp"
#include "packer/compiler/llvm/objects.hpp"
#include "packer/compiler/llvm/one_pass.hpp"
#include "packer/compiler/llvm/passes.hpp"
#include "packer/compiler/llvm/spirv/module_writer.hpp"

namespace clpack::ir {
namespace {

// clang and LLVM recurse over expressions, and generated sources have long ones.
constexpr unsigned kStackSize = 1U << 30;

std::vector<uint8_t> to_spirv(llvm::Module& module) {
  simplify(module);
  copy_written_arguments(module);
  lower_synchronization(module);
  lower_builtins(module);
  const bool has_optional_fma = lower_intrinsics(module);
  legalize_integers(module);
  legalize_memory(module);
  legalize_control_flow(module);
  define_undefined_values(module);
  bool has_broken_lines = false;  // which only messages use
  if (llvm::verifyModule(module, &llvm::errs(), &has_broken_lines))
    llvm::reportFatalInternalError("a pass is faulty");
  return write_spirv(module, has_optional_fma);
}

std::vector<uint8_t> to_bitcode(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  llvm::SmallString<0> bitcode;
  llvm::raw_svector_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out);
  return {bitcode.begin(), bitcode.end()};
}

void compile(const protocol::RequestT& request, protocol::AnswerT& answer) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compile_and_link(request, context, answer);
  drop_assumptions(*module);
  describe_kernels(*module, answer);
  inline_kernel_bodies(*module);
  hide_arguments(*module);
  hide_names(*module);
  lower_clang_builtins(*module);
  if (request.output == protocol::Output::Code) {
    lower_transcendentals(*module);
    answer.output = generate_code(*module, request);
  } else {
    answer.output = (request.output == protocol::Output::Spirv ? to_spirv : to_bitcode)(*module);
  }
}

protocol::AnswerT answer_to(const protocol::RequestT& request) {
  protocol::AnswerT answer;
  if (llvm::sys::fs::set_current_path(request.folder)) {
    llvm::reportFatalUsageError("cannot enter " + llvm::Twine(request.folder));
  }
  try {
    if (request.output == protocol::Output::Text) {
      preprocess_objects(request, answer);
    } else if (request.output == protocol::Output::Nothing) {
      check_syntax(request);
    } else {
      compile(request, answer);
    }
  } catch (const SourceFault& fault) {
    answer.fault = fault.kind;
    answer.message = fault.what();
  }
  return answer;
}

void serve() {
  for (uint64_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
    protocol::RequestT request;
    {
      std::vector<uint8_t> bytes(size);
      if (std::fread(bytes.data(), 1, size, stdin) != size) return;
      flatbuffers::GetRoot<protocol::Request>(bytes.data())->UnPackTo(&request);
    }
    const protocol::AnswerT answer = answer_to(request);
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(protocol::Answer::Pack(builder, &answer));
    size = builder.GetSize();
    if (std::fwrite(&size, sizeof size, 1, stdout) != 1 ||
        std::fwrite(builder.GetBufferPointer(), size, 1, stdout) != 1 || std::fflush(stdout) != 0) {
      return;
    }
  }
}

}  // namespace
}  // namespace clpack::ir

int main(int count, char** arguments) {
  if (count > 1) return clpack::ir::print_after_pass(arguments[1]) ? 0 : 1;
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  llvm::thread(std::optional(clpack::ir::kStackSize), clpack::ir::serve).join();
}
