#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace clpack::sdk {

// Calls work(0) to work(count - 1), begun in order, on up to `threads` threads counting the
// caller's. No thread outlives the call. After an exception no more work begins, and the exception
// from the lowest position is rethrown.
void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& work);

size_t core_count();

// While one lives, the work of its thread should use no more than so many threads.
class ThreadAllowance {
 public:
  explicit ThreadAllowance(std::optional<size_t> threads);
  ThreadAllowance(const ThreadAllowance&) = delete;
  ThreadAllowance& operator=(const ThreadAllowance&) = delete;
  ~ThreadAllowance();

  static size_t current();  // every core, where there is none

 private:
  std::optional<size_t> outer_;
};

}  // namespace clpack::sdk
