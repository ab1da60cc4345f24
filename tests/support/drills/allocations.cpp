// Makes each allocation of a round fail in turn, and prints a line for each outcome. Those of the
// driver are spared, since LLVM aborts on one: the test layer says when the driver is at work.
#include <dlfcn.h>
#include <openssl/crypto.h>
#include <sys/wait.h>
#include <unistd.h>

#include <new>

#include "tests/support/drills/product.hpp"

namespace drills {
namespace {

struct Shortage {
  long fail_at = 0;    // counts from 1; 0 for never
  bool lasts = false;  // every later allocation fails too
  long seen = 0;
  long live_blocks = 0;  // of operator new
};

thread_local Shortage* shortage = nullptr;
bool (*driver_is_at_work)() = nullptr;
bool fail_openssl_too = false;

bool watching() {
  return shortage != nullptr && (driver_is_at_work == nullptr || !driver_is_at_work());
}

bool must_fail() {
  if (!watching()) return false;
  ++shortage->seen;
  return shortage->lasts ? shortage->seen >= shortage->fail_at
                         : shortage->seen == shortage->fail_at;
}

void* allocate(size_t size) noexcept {
  if (must_fail()) return nullptr;
  if (watching()) ++shortage->live_blocks;
  return std::malloc(size == 0 ? 1 : size);
}

void* allocate_or_throw(size_t size) {
  void* block = allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void deallocate(void* block) noexcept {
  if (block != nullptr && watching()) --shortage->live_blocks;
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
bool try_round(Product& product, Shortage planned) {
  expect(planned.fail_at < 4000, "an end: does each try leave a file for the next to list?");
  shortage = &planned;
  const clpack_status status = product.round();
  shortage = nullptr;
  std::printf("%ld\t%s\t%s\t%ld\t%s\n", planned.fail_at, clpack_status_name(status),
              clpack_origin_name(product.origin), planned.live_blocks,
              status == CLPACK_OK ? "" : clpack_error_message());
  std::fflush(stdout);
  return planned.seen >= planned.fail_at;
}

// A process's first open also sets up what lasts, so each try gets a process of its own.
void starve_first_open(Product& product) {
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
void starve_rounds(Product& product, bool new_caches) {
  expect(product.round() == CLPACK_OK, "the first round to succeed");
  int caches = 0;
  std::string cache_folder;
  for (const bool lasts : {false, true}) {
    for (long position = 1;; ++position) {
      cache_folder = "cache/" + std::to_string(caches++);
      if (new_caches) product.open_options.cache_folder = cache_folder.c_str();
      if (!try_round(product, {.fail_at = position, .lasts = lasts})) break;
    }
  }
}

}  // namespace
}  // namespace drills

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): <new> names none.
void* operator new(size_t size) { return drills::allocate_or_throw(size); }
void* operator new[](size_t size) { return drills::allocate_or_throw(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return drills::allocate(size);
}
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return drills::allocate(size);
}
void operator delete(void* block) noexcept { drills::deallocate(block); }
void operator delete[](void* block) noexcept { drills::deallocate(block); }
void operator delete(void* block, size_t /*size*/) noexcept { drills::deallocate(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { drills::deallocate(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  using drills::expect;
  drills::hook_openssl();
  drills::Product product(argc, argv);
  if (product.drill == "first_open") {
    drills::starve_first_open(product);
  } else if (product.drill == "openssl") {
    drills::fail_openssl_too = true;
    drills::starve_rounds(product, false);
  } else {
    expect(product.drill == "load" || product.drill == "first_load", "a known drill");
    product.start_opencl();
    void* layer = dlopen(std::getenv("OPENCL_LAYERS"), RTLD_NOW | RTLD_NOLOAD);
    expect(layer != nullptr, "the test layer");
    drills::driver_is_at_work = reinterpret_cast<bool (*)()>(dlsym(layer, "driver_is_at_work"));
    drills::starve_rounds(product, product.drill == "first_load");
    clReleaseContext(product.context);
  }
  return 0;
}
