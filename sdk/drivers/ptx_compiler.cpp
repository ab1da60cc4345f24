#include "sdk/drivers/ptx_compiler.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "sdk/base/failure.hpp"
#include "sdk/base/parallel.hpp"
#include "sdk/drivers/driver_input.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

// As in the CUDA toolkit's nvPTXCompiler.h. Each function returns 0 on success.
struct PtxCompilerApi {
  int (*create)(void** compiler, size_t size, const char* ptx) = nullptr;
  int (*destroy)(void** compiler) = nullptr;
  int (*compile)(void* compiler, int option_count, const char* const* options) = nullptr;
  int (*cubin_size)(void* compiler, size_t* size) = nullptr;
  int (*cubin)(void* compiler, void* bytes) = nullptr;
  int (*log_size)(void* compiler, size_t* size) = nullptr;
  int (*log)(void* compiler, char* text) = nullptr;
  bool can_use_threads = false;
};

constexpr int kPtxCompilerOutOfMemory = 5;
constexpr size_t kPtxBytesPerThread = 16 << 10;  // which take about 20 ms

std::optional<PtxCompilerApi> open_ptx_compiler() {
  void* library = open_library("libnvidia-ptxjitcompiler.so.1");
  if (library == nullptr) return std::nullopt;
  const auto find = [&](auto& function, const char* name) {
    return find_function(library, name, function);
  };
  PtxCompilerApi api;
  const bool is_whole = find(api.create, "nvPTXCompilerCreate") &&
                        find(api.destroy, "nvPTXCompilerDestroy") &&
                        find(api.compile, "nvPTXCompilerCompile") &&
                        find(api.cubin_size, "nvPTXCompilerGetCompiledProgramSize") &&
                        find(api.cubin, "nvPTXCompilerGetCompiledProgram") &&
                        find(api.log_size, "nvPTXCompilerGetErrorLogSize") &&
                        find(api.log, "nvPTXCompilerGetErrorLog");
  int (*version)(unsigned* major, unsigned* minor) = nullptr;
  std::pair<unsigned, unsigned> cuda;
  constexpr std::pair kFirstSeenToUseThreads(12U, 9U);
  api.can_use_threads = find(version, "nvPTXCompilerGetVersion") &&
                        version(&cuda.first, &cuda.second) == 0 && cuda >= kFirstSeenToUseThreads;
  return is_whole ? std::optional(api) : std::nullopt;
}

const std::optional<PtxCompilerApi>& ptx_compiler_api() {
  static const std::optional<PtxCompilerApi> kApi = open_ptx_compiler();
  return kApi;
}

[[noreturn]] void refuse_ptx(const PtxCompilerApi& api, void* compiler, int result) {
  if (result == kPtxCompilerOutOfMemory) {
    fail(CLPACK_ERROR_OUT_OF_MEMORY, "NVIDIA's PTX compiler ran out of memory");
  }
  Refusal refusal(concat("NVIDIA's PTX compiler gave error ", result));
  size_t size = 0;
  if (compiler != nullptr && api.log_size(compiler, &size) == 0) {
    refusal.build_log.resize(size + 1);  // the size leaves out the NUL
    api.log(compiler, refusal.build_log.data());
    refusal.build_log.resize(size);
  }
  throw Refusal(std::move(refusal));
}

}  // namespace

bool has_ptx_compiler() { return ptx_compiler_api().has_value(); }

std::optional<Secret> compile_ptx(ByteView ptx, std::string_view architecture) {
  const std::optional<PtxCompilerApi>& api = ptx_compiler_api();
  if (!api) return std::nullopt;
  std::string_view text = text_of(ptx);
  text = text.substr(0, text.find('\0'));

  void* compiler = nullptr;
  const auto check = [&](int result) {
    if (result != 0) refuse_ptx(*api, compiler, result);
  };
  check(api->create(&compiler, text.size(), text.data()));
  const std::unique_ptr<void*, decltype(api->destroy)> owner(&compiler, api->destroy);

  const std::string gpu = concat("--gpu-name=", architecture);
  std::vector options = {gpu.c_str(), kPtxAssemblerOptions[0], kPtxAssemblerOptions[1]};
  // The threads share out the kernels, whose machine code stays the same.
  const size_t threads = std::min(ThreadAllowance::current(), text.size() / kPtxBytesPerThread);
  const std::string split = concat("--split-compile=", threads);
  if (api->can_use_threads && threads > 1) options.push_back(split.c_str());
  check(api->compile(compiler, static_cast<int>(options.size()), options.data()));
  size_t size = 0;
  check(api->cubin_size(compiler, &size));
  Secret cubin(size);
  check(api->cubin(compiler, cubin.data()));
  return cubin;
}

}  // namespace clpack::sdk
