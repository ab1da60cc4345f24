#include "packer/layer/events.hpp"

#include <bit>

#include "packer/model/error.hpp"

namespace clpack::layer {
namespace {

void require_intact(bool is_intact) {
  if (!is_intact) packer::fail("a file in the OpenCL layer's temporary folder is damaged");
}

Fields decode_at_least(size_t count, std::string_view bytes) {
  Fields fields = decode_fields(bytes);
  require_intact(fields.size() >= count);
  return fields;
}

}  // namespace

std::string encode_fields(const Fields& fields) {
  std::string bytes;
  for (const std::string& field : fields) {
    bytes += sdk::text_of(sdk::little_endian(uint64_t{field.size()}));
    bytes += field;
  }
  return bytes;
}

Fields decode_fields(std::string_view bytes) {
  Fields fields;
  while (bytes.size() >= sizeof(uint64_t)) {
    const auto size = sdk::from_little_endian<uint64_t>(sdk::bytes_of(bytes));
    bytes.remove_prefix(sizeof size);
    if (size > bytes.size()) break;
    fields.emplace_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return fields;
}

std::string Settings::encode() const {
  // The number goes as its bits, since the application's locale could misread its text.
  const auto bits = sdk::little_endian(std::bit_cast<uint64_t>(tolerance.value_or(0)));
  return encode_fields({layers, pack, encode_fields(signers), encode_fields(product_keys),
                        std::string(tolerance ? sdk::text_of(bits) : ""),
                        encode_fields(skipped_kernels)});
}

Settings Settings::decode(std::string_view bytes) {
  const Fields fields = decode_at_least(6, bytes);
  Settings settings{fields[0], fields[1], decode_fields(fields[2]), decode_fields(fields[3])};
  if (fields[4].size() == sizeof(double)) {
    settings.tolerance =
        std::bit_cast<double>(sdk::from_little_endian<uint64_t>(sdk::bytes_of(fields[4])));
  }
  settings.skipped_kernels = decode_fields(fields[5]);
  return settings;
}

std::string encode_event(const Event& event) {
  return encode_fields({{static_cast<char>(event.kind)}, event.text, event.subject});
}

std::vector<Event> decode_events(std::string_view bytes) {
  const Fields fields = decode_fields(bytes);
  std::vector<Event> events;
  for (size_t i = 0; i + 2 < fields.size(); i += 3) {
    require_intact(fields[i].size() == 1);
    events.push_back({static_cast<EventKind>(fields[i][0]), fields[i + 1], fields[i + 2]});
  }
  return events;
}

std::string RecordedProgram::encode() const {
  Fields fields{device, encode_fields(kernels), encode_fields(folders), argument_info ? "yes" : ""};
  for (const Unit& unit : units) {
    Fields own{encode_fields(unit.strings), unit.options};
    for (const auto& [name, text] : unit.headers) own.insert(own.end(), {name, text});
    fields.push_back(encode_fields(own));
  }
  return encode_fields(fields);
}

RecordedProgram RecordedProgram::decode(std::string_view bytes) {
  const Fields fields = decode_at_least(5, bytes);
  RecordedProgram program{{}, fields[0], decode_fields(fields[1]), decode_fields(fields[2])};
  program.argument_info = !fields[3].empty();
  for (const std::string& field : std::span(fields).subspan(4)) {
    const Fields own = decode_at_least(2, field);
    Unit& unit = program.units.emplace_back(Unit{decode_fields(own[0]), own[1]});
    for (size_t i = 2; i + 1 < own.size(); i += 2) unit.headers.push_back({own[i], own[i + 1]});
  }
  return program;
}

}  // namespace clpack::layer
