#include "sdk/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace clpack::sdk {
namespace {

thread_local std::optional<size_t> allowed_threads;

}  // namespace

void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr error;
  size_t error_position = count;
  const auto drain = [&] {
    for (size_t position = next++; position < count; position = next++) {
      try {
        work(position);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (position < error_position) {
          error_position = position;
          error = std::current_exception();
        }
      }
    }
  };

  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(drain);
  } catch (const std::exception&) {
    // The threads that did start, and this one, do the work.
  }
  drain();
  for (auto& helper : helpers) helper.join();
  if (error) std::rethrow_exception(error);
}

size_t core_count() {
  static const size_t kCount = std::max(1U, std::thread::hardware_concurrency());
  return kCount;
}

ThreadAllowance::ThreadAllowance(std::optional<size_t> threads)
    : outer_(std::exchange(allowed_threads, threads)) {}

ThreadAllowance::~ThreadAllowance() { allowed_threads = outer_; }

size_t ThreadAllowance::current() { return allowed_threads.value_or(core_count()); }

}  // namespace clpack::sdk
