#include "sdk/select/constants.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "sdk/base/text.hpp"

namespace clpack::sdk {
namespace {

using schema::ConstantType;

struct TypeFacts {
  std::string_view name;
  size_t size;
  bool is_signed;
};

// In the order of schema::ConstantType.
constexpr std::array<TypeFacts, 11> kTypeFacts = {{{"bool", 1, false},
                                                   {"char", 1, true},
                                                   {"uchar", 1, false},
                                                   {"short", 2, true},
                                                   {"ushort", 2, false},
                                                   {"int", 4, true},
                                                   {"uint", 4, false},
                                                   {"long", 8, true},
                                                   {"ulong", 8, false},
                                                   {"float", 4, true},
                                                   {"double", 8, true}}};

const TypeFacts& facts_of(ConstantType type) { return kTypeFacts.at(static_cast<size_t>(type)); }

uint64_t mask_of(ConstantType type) { return ~uint64_t{0} >> (64 - 8 * facts_of(type).size); }

bool take_hex_prefix(std::string_view& text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return false;
  text.remove_prefix(2);
  return true;
}

template <class Number, class Format>
std::optional<Number> parse_whole(std::string_view text, Format format) {
  Number number{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number, format);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<uint64_t> parse_magnitude(std::string_view text, bool negative) {
  if (text.size() == 3 && text[0] == '\'' && text[2] == '\'' && text[1] >= ' ' && text[1] <= '~') {
    return static_cast<uint8_t>(text[1]);
  }
  const size_t digits = text.find_last_not_of("uUlL") + 1;
  const std::string_view suffix = text.substr(digits);
  // In C, -1u is a large positive number, which nobody means.
  if (suffix.size() > 3 || (negative && suffix.find_first_of("uU") != std::string_view::npos)) {
    return std::nullopt;
  }
  text = text.substr(0, digits);
  if (take_hex_prefix(text)) return parse_whole<uint64_t>(text, 16);
  return parse_whole<uint64_t>(text, text.starts_with('0') ? 8 : 10);
}

std::optional<uint64_t> parse_integer(ConstantType type, std::string_view text, bool negative) {
  const auto magnitude = parse_magnitude(text, negative);
  uint64_t most = negative ? 0 : mask_of(type);
  if (facts_of(type).is_signed) most = mask_of(type) / 2 + (negative ? 1 : 0);
  if (type == ConstantType::Bool) most &= 1;
  if (!magnitude || *magnitude > most) return std::nullopt;
  return (negative ? ~*magnitude + 1 : *magnitude) & mask_of(type);
}

std::optional<double> parse_real(std::string_view text, bool negative) {
  const double sign = negative ? -1 : 1;
  if (text == "INFINITY") return sign * std::numeric_limits<double>::infinity();
  if (text == "NAN") return std::numeric_limits<double>::quiet_NaN();
  if (const auto whole = parse_magnitude(text, negative)) {
    return *whole == 0 ? 0 : sign * static_cast<double>(*whole);
  }
  const bool hex = take_hex_prefix(text);
  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  if (text.find_first_of(hex ? "pP" : ".eE") == std::string_view::npos || text.starts_with('-')) {
    return std::nullopt;
  }
  std::optional<double> value;
  if (text.ends_with('f') || text.ends_with('F')) {
    value = parse_whole<float>(text.substr(0, text.size() - 1), format);
  } else {
    value = parse_whole<double>(text, format);
  }
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return sign * *value;
}

template <class Real>
std::string format_real(Real value, std::string_view suffix) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  std::array<char, 32> buffer{};
  const std::string_view text(
      buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
  return concat(text, text.find_first_of(".e") == std::string_view::npos ? ".0" : "", suffix);
}

}  // namespace

std::string_view constant_type_name(ConstantType type) { return facts_of(type).name; }
size_t constant_size(ConstantType type) { return facts_of(type).size; }

std::optional<uint64_t> parse_constant(ConstantType type, std::string_view literal) {
  while (literal.starts_with('(') && literal.ends_with(')')) {
    literal = literal.substr(1, literal.size() - 2);
  }
  if (literal == "true") literal = "1";
  if (literal == "false") literal = "0";
  const bool negative = literal.starts_with('-');
  if (negative || literal.starts_with('+')) literal.remove_prefix(1);
  if (type != ConstantType::Float && type != ConstantType::Double) {
    return parse_integer(type, literal, negative);
  }
  const auto value = parse_real(literal, negative);
  if (!value) return std::nullopt;
  if (type == ConstantType::Double) return std::bit_cast<uint64_t>(*value);
  const auto narrow = static_cast<float>(*value);
  if (std::isinf(narrow) != std::isinf(*value) || (narrow == 0) != (*value == 0)) {
    return std::nullopt;
  }
  return std::bit_cast<uint32_t>(narrow);
}

std::string format_constant(ConstantType type, uint64_t bits) {
  if (type == ConstantType::Bool) return bits != 0 ? "true" : "false";
  if (type == ConstantType::Double) return format_real(std::bit_cast<double>(bits), "");
  if (type == ConstantType::Float) {
    return format_real(std::bit_cast<float>(static_cast<uint32_t>(bits)), "f");
  }
  if (facts_of(type).is_signed && bits > mask_of(type) / 2) {
    return concat('-', (~bits + 1) & mask_of(type));
  }
  return concat(bits, bits > uint64_t{INT64_MAX} ? "UL" : "");
}

}  // namespace clpack::sdk
