#include "sdk/drivers/nvidia_compiler.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>

#include "sdk/base/text.hpp"
#include "sdk/drivers/driver_input.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

constexpr const char* kNvidiaCompilerLibrary = "libnvidia-nvvm.so.4";

// No header declares these. They are what the driver's OpenCL library itself calls.
struct NvidiaCompilerApi {
  int (*compile)(const char** texts, unsigned count, const size_t* sizes, const char* options,
                 char** log, char** ptx) = nullptr;  // returns 0 on success
  void (*free_log)(char* log) = nullptr;
  void (*free_ptx)(char* ptx) = nullptr;
};

// The compiler crashes if two threads are in it. The driver may use it for the application at any
// time, under a lock that we cannot take, so we have a copy of our own.
std::optional<NvidiaCompilerApi> open_nvidia_compiler() {
  void* library = open_library_copy(kNvidiaCompilerLibrary);
  NvidiaCompilerApi api;
  const bool is_whole = library != nullptr &&
                        find_function(library, "NvCliCompileProgram", api.compile) &&
                        find_function(library, "NvCliCompileLogFree", api.free_log) &&
                        find_function(library, "NvCliCompiledProgramFree", api.free_ptx);
  return is_whole ? std::optional(api) : std::nullopt;
}

// The options that the driver itself passes. Without -cl-nv-use-sust-p, image writes are slower.
std::string nvidia_compiler_options(std::string_view options, std::string_view architecture) {
  constexpr std::string_view kStandard = "-cl-std=";
  std::string all = concat("-cl-nv-arch ", architecture, " -nv-m64 -cl-nv-use-sust-p");
  std::string_view language = "CL1.2";
  for (const std::string_view option : split(options, " ")) {
    if (option.starts_with(kStandard)) {
      language = option.substr(kStandard.size());
    } else {
      all += concat(' ', option);
    }
  }
  return concat(all, " -cl-nv-cstd=", language);
}

struct WipeAndFree {
  void operator()(char* text) const {
    wipe(text, std::strlen(text));
    free(text);
  }

  void (*free)(char*);
};

}  // namespace

bool has_nvidia_compiler() {
  void* library = open_library(kNvidiaCompilerLibrary);
  return library != nullptr && find_symbol(library, "NvCliCompileProgram") != nullptr;
}

std::optional<Secret> compile_to_ptx(ByteView text, std::string_view options,
                                     std::string_view architecture) {
  static const std::optional<NvidiaCompilerApi> api = open_nvidia_compiler();
  if (!api) return std::nullopt;
  Secret terminated(text.size() + 1);  // The compiler reads on to a NUL, whatever size it is given.
  *std::ranges::copy(text, terminated.begin()).out = 0;
  const char* start = text_of(terminated).data();
  const size_t size = text.size();
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  char* log = nullptr;
  char* ptx = nullptr;
  const int result = api->compile(
      &start, 1, &size, nvidia_compiler_options(options, architecture).c_str(), &log, &ptx);
  const std::unique_ptr<char, WipeAndFree> owned_log(log, {api->free_log});
  const std::unique_ptr<char, WipeAndFree> owned_ptx(ptx, {api->free_ptx});
  if (result == 0 && ptx != nullptr) return Secret(bytes_of({ptx, std::strlen(ptx) + 1}));
  Refusal refusal(concat("NVIDIA's OpenCL C compiler gave error ", result));
  if (log != nullptr) refusal.build_log = log;
  throw Refusal(std::move(refusal));
}

}  // namespace clpack::sdk
