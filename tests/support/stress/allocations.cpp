// Makes each allocation of a round fail in turn, and prints a line for each outcome. Those of the
// driver are spared, since LLVM aborts on one: the test layer says when an OpenCL call is open.
#include <clpack/drop_in.h>
#include <dlfcn.h>
#include <openssl/crypto.h>
#include <sys/wait.h>
#include <unistd.h>

#include <new>

#include "tests/support/stress/product.hpp"

namespace stress {
namespace {

struct FailurePlan {
  long fail_at = 0;       // counts from 1; 0 for never
  bool persists = false;  // every later allocation fails too
  long seen = 0;
  long live_blocks = 0;  // of operator new
};

thread_local FailurePlan* active_plan = nullptr;
bool (*is_inside_opencl)() = nullptr;
bool fail_openssl_too = false;

bool watching() {
  return active_plan != nullptr && (is_inside_opencl == nullptr || !is_inside_opencl());
}

bool must_fail() {
  if (!watching()) return false;
  ++active_plan->seen;
  return active_plan->persists ? active_plan->seen >= active_plan->fail_at
                               : active_plan->seen == active_plan->fail_at;
}

void* allocate(size_t size) noexcept {
  if (must_fail()) return nullptr;
  if (watching()) ++active_plan->live_blocks;
  return std::malloc(size == 0 ? 1 : size);
}

void* allocate_or_throw(size_t size) {
  void* block = allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void deallocate(void* block) noexcept {
  if (block != nullptr && watching()) --active_plan->live_blocks;
  std::free(block);
}

void hook_openssl() {
  const auto resize = [](void* block, size_t size, const char* /*file*/, int /*line*/) {
    return fail_openssl_too && must_fail() ? nullptr : std::realloc(block, size);
  };
  const auto create = [](size_t size, const char* /*file*/, int /*line*/) {
    return fail_openssl_too && must_fail() ? nullptr : std::malloc(size);
  };
  const auto release = [](void* block, const char* /*file*/, int /*line*/) { std::free(block); };
  expect(CRYPTO_set_mem_functions(create, resize, release) == 1, "to hook OpenSSL");
}

// False if the round needed fewer allocations than that.
bool try_round(Product& product, FailurePlan planned) {
  expect(planned.fail_at < 4000, "a bounded number of allocations in a round");
  active_plan = &planned;
  const clpack_status status = product.round();
  active_plan = nullptr;
  std::printf("%ld\t%s\t%s\t%ld\t%s\n", planned.fail_at, clpack_status_name(status),
              clpack_origin_name(product.origin), planned.live_blocks,
              status == CLPACK_OK ? "" : clpack_error_message());
  std::fflush(stdout);
  return planned.seen >= planned.fail_at;
}

// A process's first open also sets up global state, so each try gets a process of its own.
void fail_allocations_of_first_open(Product& product) {
  constexpr int kFinished = 3;
  for (long position = 1;; ++position) {
    const pid_t child = fork();
    if (child == 0) {
      const bool failed_one = try_round(product, {.fail_at = position});
      expect(product.round() == CLPACK_OK, "the next open to succeed");
      std::exit(failed_one ? 0 : kFinished);
    }
    int status = 0;
    expect(waitpid(child, &status, 0) == child && WIFEXITED(status), "no crash");
    if (WEXITSTATUS(status) == kFinished) return;
    expect(WEXITSTATUS(status) == 0, "the child to succeed");
  }
}

// With `new_caches`, every round starts with an empty local cache.
void fail_allocations_of_rounds(Product& product, bool new_caches) {
  expect(product.round() == CLPACK_OK, "the first round to succeed");
  // The first failure sets up the support log, which is no leak.
  Product without_pack = product;
  without_pack.pack_path = "absent";
  expect(without_pack.round() == CLPACK_ERROR_IO, "a missing pack to fail");
  int caches = 0;
  std::string cache_folder;
  for (const bool persists : {false, true}) {
    for (long position = 1;; ++position) {
      cache_folder = "cache/" + std::to_string(caches++);
      if (new_caches) product.open_options.cache_folder = cache_folder.c_str();
      if (!try_round(product, {.fail_at = position, .persists = persists})) break;
    }
  }
}

// The drop-in's function in that place of its dispatch table. A call through the loader would pass
// the test layer, and so be spared.
template <class Function>
Function* drop_in(int slot) {
  return reinterpret_cast<Function*>(clpack_drop_in_hooks()[slot]);
}

// Builds `text` through the drop-in and creates its kernel, and prints how many tries that took.
void fail_allocations_of_drop_in(const Product& product, const char* text) {
  static const Product& packed = product;
  clpack_drop_in([](clpack_pack** pack) { return packed.open(pack); }, nullptr);
  for (long position = 1;; ++position) {
    cl_program program = drop_in<decltype(clCreateProgramWithSource)>(26)(product.context, 1, &text,
                                                                          nullptr, nullptr);
    FailurePlan plan{.fail_at = position};
    active_plan = &plan;
    const cl_int error =
        drop_in<decltype(clBuildProgram)>(30)(program, 0, nullptr, "", nullptr, nullptr);
    cl_kernel kernel = drop_in<decltype(clCreateKernel)>(34)(program, "work", nullptr);
    active_plan = nullptr;
    cl_build_status status = CL_BUILD_NONE;
    clGetProgramBuildInfo(program, product.device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                          nullptr);
    expect((status == CL_BUILD_SUCCESS) == (error == CL_SUCCESS), "a true build status");
    expect(kernel == nullptr || error == CL_SUCCESS, "no kernel of a failed build");
    if (kernel != nullptr) drop_in<decltype(clReleaseKernel)>(37)(kernel);
    cl_uint references = 0;
    clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references, nullptr);
    expect(references == 1, "no reference to be left behind");
    clReleaseProgram(program);
    if (plan.seen >= position) continue;
    expect(kernel != nullptr, "a kernel when no allocation fails");
    std::printf("%ld\n", position);
    return;
  }
}

}  // namespace
}  // namespace stress

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): <new> names none.
void* operator new(size_t size) { return stress::allocate_or_throw(size); }
void* operator new[](size_t size) { return stress::allocate_or_throw(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return stress::allocate(size);
}
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return stress::allocate(size);
}
void operator delete(void* block) noexcept { stress::deallocate(block); }
void operator delete[](void* block) noexcept { stress::deallocate(block); }
void operator delete(void* block, size_t /*size*/) noexcept { stress::deallocate(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { stress::deallocate(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  using stress::expect;
  stress::hook_openssl();
  stress::Product product(argc, argv);
  if (product.scenario == "first_open") {
    stress::fail_allocations_of_first_open(product);
  } else if (product.scenario == "openssl") {
    stress::fail_openssl_too = true;
    stress::fail_allocations_of_rounds(product, false);
  } else {
    const bool is_drop_in = product.scenario == "drop_in" && argc == 6;  // the last is the text
    expect(product.scenario == "load" || product.scenario == "first_load" || is_drop_in,
           "a known scenario");
    product.start_opencl();
    void* layer = dlopen(std::getenv("CLPACK_LAYER_LIBRARY"), RTLD_NOW | RTLD_NOLOAD);
    expect(layer != nullptr, "the test layer");
    stress::is_inside_opencl = reinterpret_cast<bool (*)()>(dlsym(layer, "is_inside_opencl"));
    if (is_drop_in) {
      stress::fail_allocations_of_drop_in(product, argv[5]);
    } else {
      stress::fail_allocations_of_rounds(product, product.scenario == "first_load");
    }
    clReleaseContext(product.context);
  }
  return 0;
}
