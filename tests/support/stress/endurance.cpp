// Scenarios that need more speed or more threads than the test host's pipe gives.
#include <malloc.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <array>
#include <filesystem>
#include <latch>
#include <thread>
#include <vector>

#include "tests/support/stress/product.hpp"

namespace stress {
namespace {

constexpr size_t kThreads = 16;

// Loads every variant, and prints each one's options, origin and first kernel.
void use_shared_pack(const Product& product, const clpack_pack* pack, const clpack_keys* keys,
                     size_t thread) {
  const std::string missing = "missing_" + std::to_string(thread) + "_";
  const size_t variants = clpack_variant_count(pack, 0);
  const char* name = clpack_program_name(pack, 0);
  for (size_t turn = 0; turn < variants; ++turn) {
    const char* options = clpack_variant_options(pack, 0, (thread + turn) % variants);
    expect(clpack_query(pack, product.device, missing.c_str(), "", nullptr, nullptr) ==
               CLPACK_ERROR_NO_SUCH_PROGRAM,
           "no such program");
    expect(clpack_query(pack, product.device, name, options, nullptr, nullptr) == CLPACK_OK,
           "a query to succeed");

    cl_program program = nullptr;
    clpack_report* report = nullptr;
    expect(clpack_load(pack, product.context, product.device, name, options, &program, &report) ==
               CLPACK_OK,
           "a load to succeed");
    std::array<char, 256> kernels{};
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, kernels.size(), kernels.data(), nullptr);
    std::printf("%s %s %s\n", options, clpack_origin_name(clpack_report_origin(report)),
                kernels.data());
    clpack_report_destroy(report);
    clpack_release_program(program);
    expect(std::string_view(clpack_error_message()).find(missing) != std::string_view::npos,
           "this thread's own error message");

    clpack_pack* own = nullptr;
    expect(clpack_open_file(product.pack_path, keys, nullptr, &own) == CLPACK_OK,
           "an open with shared keys");
    clpack_close(own);
  }
}

void load_batch_on_threads(const Product& product, const clpack_pack* pack) {
  std::array<clpack_request, kThreads> requests{};
  requests.fill({clpack_program_name(pack, 0), clpack_variant_options(pack, 0, 0)});
  size_t progress_calls = 0;  // not atomic: the calls must not overlap
  clpack_load_options options{};
  options.struct_size = sizeof options;
  options.threads = kThreads;
  options.user = &progress_calls;
  options.progress = [](void* calls, size_t done, size_t /*total*/) {
    return (*static_cast<size_t*>(calls))++ == done ? 0 : 1;
  };
  std::array<cl_program, kThreads> programs{};
  expect(clpack_load_batch(pack, product.context, &product.device, 1, requests.data(), kThreads,
                           &options, programs.data(), nullptr) == CLPACK_OK,
         "a batch to load, with its progress in order");
  for (cl_program program : programs) clpack_release_program(program);
}

void share_between_threads(Product& product) {
  product.start_opencl();
  clpack_keys* keys = nullptr;
  clpack_pack* pack = nullptr;
  expect(clpack_keys_create(&keys) == CLPACK_OK &&
             clpack_keys_add_signer_file(keys, product.signer_path) == CLPACK_OK &&
             clpack_keys_add_product_key_file(keys, product.key_path) == CLPACK_OK &&
             product.open(&pack) == CLPACK_OK,
         "the pack to open");
  std::latch all_ready(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (size_t thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      all_ready.arrive_and_wait();
      use_shared_pack(product, pack, keys, thread);
    });
  }
  for (std::thread& thread : threads) thread.join();
  load_batch_on_threads(product, pack);
  clpack_close(pack);
  clpack_keys_destroy(keys);
}

// Prints the origin, the heap's size and the open descriptors after each tenth of the rounds.
template <class Round>
void repeat_rounds(Product& product, int rounds, Round run) {
  product.start_opencl();
  for (int round = 1; round <= rounds; ++round) {
    expect(run(round) == CLPACK_OK, "a round to succeed");
    if (round % (rounds / 10) != 0) continue;
    const auto descriptors =
        std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    const struct mallinfo2 heap = mallinfo2();
    std::printf("%s %zu %td\n", clpack_origin_name(product.origin), heap.uordblks + heap.hblkhd,
                descriptors);
  }
}

// Each round loads the kernel "work" with a new value of the constant MYID, or in a new context.
void repeat_load_kernel(Product& product, int rounds) {
  clpack_pack* pack = nullptr;
  expect(product.open(&pack) == CLPACK_OK, "the pack to open");
  const bool is_for_contexts = product.scenario == "contexts";
  repeat_rounds(product, rounds, [&](int round) {
    if (is_for_contexts) {
      clReleaseContext(product.context);
      product.start_opencl();
    }
    const std::string options = "-DMYID=" + std::to_string(is_for_contexts ? 1 : round);
    cl_kernel kernel = nullptr;
    const clpack_status status =
        clpack_load_kernel(pack, product.context, product.device, "work", "work", options.c_str(),
                           nullptr, &kernel, nullptr);
    clpack_release_kernel(kernel);
    return status;
  });
  clpack_close(pack);
}

// Opens the pack before the host's own first use of OpenSSL, and again after it. Prints the
// status, and whether the host's configuration lets the host have SHA-256.
void share_openssl(Product& product) {
  const clpack_status status = product.round();
  expect(ERR_peek_error() == 0, "an empty error queue");
  EVP_MD* digest = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::printf("%s %s\n", clpack_status_name(status), digest != nullptr ? "allowed" : "forbidden");
  EVP_MD_free(digest);

  ERR_clear_error();
  ERR_raise(ERR_LIB_USER, 1);
  ERR_set_mark();
  ERR_raise(ERR_LIB_USER, 2);
  expect(product.round() == status, "the same status again");
  expect(ERR_peek_last_error() == ERR_PACK(ERR_LIB_USER, 0, 2), "the host's latest error");
  expect(ERR_pop_to_mark() == 1 && ERR_peek_last_error() == ERR_PACK(ERR_LIB_USER, 0, 1),
         "the host's mark");
  expect(ERR_get_error() != 0 && ERR_peek_error() == 0, "no other error");
}

}  // namespace
}  // namespace stress

int main(int argc, char** argv) try {
  stress::Product product(argc, argv);
  if (product.scenario == "threads") {
    stress::share_between_threads(product);
  } else if (product.scenario == "rounds" && argc == 6) {
    stress::repeat_rounds(product, std::stoi(argv[5]), [&](int) { return product.round(); });
  } else if (argc == 6) {
    stress::repeat_load_kernel(product, std::stoi(argv[5]));
  } else {
    stress::expect(product.scenario == "openssl",
                   "threads, rounds, constants, contexts or openssl");
    stress::share_openssl(product);
  }
  if (product.context != nullptr) clReleaseContext(product.context);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
