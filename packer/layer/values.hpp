// Whether two runs of a kernel left the same values. Nothing here needs a driver.
#pragma once

#include <clpack/clpack.h>

#include <optional>

#include "sdk/base/bytes.hpp"

namespace clpack::layer {

struct Scalar {
  // kNormalized is a pixel's channel, which rounding may move by one.
  enum class Kind { kSigned, kUnsigned, kNormalized, kReal };

  Kind kind = Kind::kUnsigned;
  size_t size = 1;
  size_t offset = 0;  // within its element
};

// What a buffer or an image is an array of. By default that is bytes, which must be equal.
struct ElementType {
  size_t size = 1;
  std::vector<Scalar> scalars{Scalar()};  // any other bytes are padding
  bool is_struct = false;

  // "element 37", which counts a vector's components one by one, or "element 3, byte 8".
  std::string place_of(size_t offset) const;
  // The size of what place_of counts.
  size_t step() const { return is_struct ? size : scalars[0].size; }
};

// Of a buffer argument such as "float4*". Nothing for a typedef or a struct.
std::optional<ElementType> built_in_element_type(std::string_view type_name);
ElementType image_element_type(cl_channel_type channel);

// The bytes of this number show the kind and size of the scalar that holds it.
constexpr std::string_view kMarker = "-3";
// The type of an element that has the marker in each of its scalars, and zeros elsewhere.
ElementType marked_element_type(sdk::ByteView element, bool is_struct);

struct Tolerance {
  double relative = 0;
  // As floats, small integers are all subnormal, and so within any tolerance of each other.
  bool floats_may_hold_integers = false;
};

struct Difference {
  size_t offset;
  std::string expected;
  std::string found;
};

// The first scalar of `found` that is too far from `expected`. Integers must be equal. Real numbers
// may differ by the tolerance times the larger of their own size and a typical result's, since a
// sum that cancels keeps its terms' rounding errors. A scalar counts as a result if it differs from
// `before`, and each member of a struct has a typical result of its own.
std::optional<Difference> first_difference(const ElementType& type, sdk::ByteView before,
                                           sdk::ByteView expected, sdk::ByteView found,
                                           Tolerance tolerance);

}  // namespace clpack::layer
