#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

// Reads little-endian fields one after another. The caller has checked that they are there.
class FieldCursor {
 public:
  explicit FieldCursor(ByteView bytes) : rest_(bytes) {}

  ByteView take(size_t size) {
    const ByteView field = rest_.first(size);
    rest_ = rest_.subspan(size);
    return field;
  }
  template <std::unsigned_integral T>
  void read(T& field) {
    field = from_little_endian<T>(take(sizeof(T)));
  }
  template <size_t N>
  void read(std::array<uint8_t, N>& field) {
    field = to_array<N>(take(N));
  }
  template <class... Fields>
  void read_all(Fields&... fields) {
    (read(fields), ...);
  }

  ByteView rest() const { return rest_; }

 private:
  ByteView rest_;
};

}  // namespace clpack::sdk
