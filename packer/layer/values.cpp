#include "packer/layer/values.hpp"

#include <CL/cl_half.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "sdk/base/text.hpp"

namespace clpack::layer {
namespace {

using Kind = Scalar::Kind;

constexpr double kHalfStep = 1.0 / 1024;

ElementType array_of(Kind kind, size_t size) { return {size, {{kind, size}}}; }

// The last scalar may be cut short.
uint64_t bits_at(sdk::ByteView bytes, size_t offset, size_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + offset, std::min(size, bytes.size() - offset));
  return bits;
}

double as_real(const Scalar& scalar, uint64_t bits) {
  if (scalar.size == 2) return cl_half_to_float(static_cast<cl_half>(bits));
  if (scalar.size == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

std::string scalar_text(const Scalar& scalar, uint64_t bits) {
  const size_t unused = 64 - 8 * scalar.size;
  switch (scalar.kind) {
    case Kind::kSigned:
      return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
    case Kind::kReal:
      return fmt::format("{:.{}g}", as_real(scalar, bits), 2 * scalar.size + 1);
    default:
      return std::to_string(bits);
  }
}

// The median, which a few huge or stray values do not move.
double typical_result(std::span<const Scalar> scalars, size_t stride, sdk::ByteView before,
                      sdk::ByteView after) {
  std::vector<double> sizes;
  for (const Scalar& scalar : scalars) {
    if (scalar.kind != Kind::kReal) continue;
    for (size_t at = scalar.offset; at < after.size(); at += stride) {
      const uint64_t bits = bits_at(after, at, scalar.size);
      const double size = std::abs(as_real(scalar, bits));
      if (bits != bits_at(before, at, scalar.size) && std::isnormal(size)) sizes.push_back(size);
    }
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

bool are_close(const Scalar& scalar, uint64_t one, uint64_t other, Tolerance tolerance,
               double typical) {
  if (scalar.kind == Kind::kNormalized) return std::max(one, other) - std::min(one, other) <= 1;
  if (scalar.kind != Kind::kReal) return false;
  const double a = as_real(scalar, one);
  const double b = as_real(scalar, other);
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
  const double larger = std::max(std::abs(a), std::abs(b));
  if (tolerance.floats_may_hold_integers && larger < std::numeric_limits<float>::min()) {
    return a == b;
  }
  if (scalar.size == 2 && tolerance.relative > 0) {
    tolerance.relative = std::max(tolerance.relative, kHalfStep);
  }
  return std::abs(a - b) <= tolerance.relative * std::max(larger, typical);
}

}  // namespace

std::string ElementType::place_of(size_t offset) const {
  return is_struct ? fmt::format("element {}, byte {}", offset / size, offset % size)
                   : fmt::format("element {}", offset / step());
}

std::optional<ElementType> built_in_element_type(std::string_view type_name) {
  static const std::map<std::string_view, Scalar> kScalars = {
      {"char", {Kind::kSigned, 1}},  {"uchar", {Kind::kUnsigned, 1}},
      {"short", {Kind::kSigned, 2}}, {"ushort", {Kind::kUnsigned, 2}},
      {"int", {Kind::kSigned, 4}},   {"uint", {Kind::kUnsigned, 4}},
      {"long", {Kind::kSigned, 8}},  {"ulong", {Kind::kUnsigned, 8}},
      {"half", {Kind::kReal, 2}},    {"float", {Kind::kReal, 4}},
      {"double", {Kind::kReal, 8}}};
  const std::string_view word = type_name.substr(0, type_name.find_first_of(" *"));
  const std::string_view count = word.substr(word.find_last_not_of("0123456789") + 1);
  const auto found = kScalars.find(word.substr(0, word.size() - count.size()));
  // "float32" and "int64" are typedefs.
  if (found == kScalars.end() || !sdk::is_one_of(count, {"", "2", "3", "4", "8", "16"})) {
    return std::nullopt;
  }
  const auto [kind, size, offset] = found->second;
  if (count != "3") return array_of(kind, size);
  return ElementType{4 * size, {{kind, size, 0}, {kind, size, size}, {kind, size, 2 * size}}};
}

ElementType image_element_type(cl_channel_type channel) {
  switch (channel) {
    case CL_FLOAT:
      return array_of(Kind::kReal, 4);
    case CL_HALF_FLOAT:
      return array_of(Kind::kReal, 2);
    case CL_UNORM_INT8:
      return array_of(Kind::kNormalized, 1);
    case CL_UNORM_INT16:
      return array_of(Kind::kNormalized, 2);
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
      return array_of(Kind::kUnsigned, 2);
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
      return array_of(Kind::kUnsigned, 4);
    default:
      return {};
  }
}

ElementType marked_element_type(sdk::ByteView element, bool is_struct) {
  using namespace std::string_view_literals;
  // The marker in each type, with the longer of two that start alike first.
  constexpr std::array<std::pair<std::string_view, Kind>, 7> kMarked = {
      {{"\0\0\0\0\0\0\x08\xc0"sv, Kind::kReal},
       {"\0\0\x40\xc0"sv, Kind::kReal},
       {"\0\xc2"sv, Kind::kReal},
       {"\xfd\xff\xff\xff\xff\xff\xff\xff"sv, Kind::kSigned},
       {"\xfd\xff\xff\xff"sv, Kind::kSigned},
       {"\xfd\xff"sv, Kind::kSigned},
       {"\xfd"sv, Kind::kSigned}}};
  ElementType type{element.size(), {}, is_struct};
  for (size_t at = 0; at < element.size();) {
    const std::string_view rest = sdk::text_of(element.subspan(at));
    const auto* const found =
        std::ranges::find_if(kMarked, [&](const auto& one) { return rest.starts_with(one.first); });
    const Scalar scalar = found != kMarked.end() ? Scalar{found->second, found->first.size(), at}
                                                 : Scalar{Kind::kUnsigned, 1, at};
    if (found != kMarked.end() || rest[0] != 0) type.scalars.push_back(scalar);
    at += scalar.size;
  }
  return type.scalars.empty() ? ElementType() : type;
}

std::optional<Difference> first_difference(const ElementType& type, sdk::ByteView before,
                                           sdk::ByteView expected, sdk::ByteView found,
                                           Tolerance tolerance) {
  std::vector<double> typical;
  typical.reserve(type.scalars.size());
  for (const Scalar& scalar : type.scalars) {
    typical.push_back(type.is_struct    ? typical_result({&scalar, 1}, type.size, before, expected)
                      : typical.empty() ? typical_result(type.scalars, type.size, before, expected)
                                        : typical[0]);
  }
  for (size_t start = 0; start < expected.size(); start += type.size) {
    for (size_t i = 0; i < type.scalars.size(); ++i) {
      const Scalar& scalar = type.scalars[i];
      const size_t at = start + scalar.offset;
      if (at >= expected.size()) break;
      const uint64_t one = bits_at(expected, at, scalar.size);
      const uint64_t other = bits_at(found, at, scalar.size);
      if (one != other && !are_close(scalar, one, other, tolerance, typical[i])) {
        return Difference{at, scalar_text(scalar, one), scalar_text(scalar, other)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace clpack::layer
