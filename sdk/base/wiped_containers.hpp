// Containers for what is derived from a vendor's code, and is as secret.
#pragma once

#include <unordered_map>
#include <vector>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

template <class T>
struct WipingAllocator {
  using value_type = T;

  WipingAllocator() = default;
  template <class Other>
  explicit(false) WipingAllocator(const WipingAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* data, size_t count) {
    wipe(data, count * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    std::allocator<T>().deallocate(data, count);
  }
  bool operator==(const WipingAllocator& /*other*/) const { return true; }
};

template <class T>
using WipedVector = std::vector<T, WipingAllocator<T>>;
template <class T>
using WipedIdMap = std::unordered_map<uint32_t, T, std::hash<uint32_t>, std::equal_to<>,
                                      WipingAllocator<std::pair<const uint32_t, T>>>;

}  // namespace clpack::sdk
