#include "sdk/base/bytes.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <utility>

namespace clpack::sdk {

std::string to_hex(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const uint8_t byte : bytes) {
    hex += kDigits[byte >> 4];
    hex += kDigits[byte & 15];
  }
  return hex;
}

Bytes join_bytes(std::initializer_list<ByteView> parts) {
  Bytes joined;
  for (const ByteView part : parts) joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

void wipe(void* data, size_t size) noexcept {
  if (size > 0) OPENSSL_cleanse(data, size);
}

Secret::Secret(size_t size) : data_(new uint8_t[size]), size_(size) {}

Secret::Secret(ByteView bytes) : Secret(bytes.size()) { std::ranges::copy(bytes, data_); }

Secret& Secret::operator=(Secret&& other) noexcept {
  if (this == &other) return *this;
  wipe(data_, size_);
  delete[] std::exchange(data_, std::exchange(other.data_, nullptr));
  size_ = std::exchange(other.size_, 0);
  return *this;
}

Secret::~Secret() {
  wipe(data_, size_);
  delete[] data_;
}

void Secret::truncate(size_t size) noexcept {
  if (size >= size_) return;
  wipe(data_ + size, size_ - size);
  size_ = size;
}

}  // namespace clpack::sdk
