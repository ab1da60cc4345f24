// The text in a SPIR-V module. Its strings are plain bytes, so this only says what each name is
// for.
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <unordered_map>

#include "packer/audit/strings.hpp"

namespace clpack::packer::audit {
namespace {

constexpr size_t kSpirvHeaderSize = 20;

uint32_t spirv_word(ByteView bytes, size_t index) {
  return (index + 1) * 4 <= bytes.size()
             ? sdk::from_little_endian<uint32_t>(bytes.subspan(index * 4))
             : 0;
}

std::string_view spirv_string(ByteView instruction, size_t index) {
  const auto text = sdk::text_of(instruction).substr(std::min(index * 4, instruction.size()));
  return text.substr(0, text.find('\0'));
}

std::string_view without_type_prefix(std::string_view name) {
  return name.substr(name.find('.') + 1);  // "struct.Foo"
}

}  // namespace

bool starts_with_spirv(ByteView bytes) {
  return bytes.size() >= kSpirvHeaderSize && spirv_word(bytes, 0) == spv::MagicNumber &&
         (spirv_word(bytes, 1) & 0xffff00ffU) == 0x10000 && spirv_word(bytes, 4) == 0;
}

size_t find_spirv_strings(ByteView bytes, const Sink& sink) {
  const auto report = [&](std::string_view text, Place place) { sink({text, place, "SPIR-V"}); };
  // Names come before what they name.
  std::unordered_map<uint32_t, std::string_view> names;
  const auto take_name = [&](uint32_t id) {
    auto node = names.extract(id);
    return node ? node.mapped() : std::string_view();
  };

  // Nothing marks a module's end. Whatever follows the last function is left to the caller.
  size_t end = kSpirvHeaderSize;
  bool after_function = false;
  while (bytes.size() - end >= 4) {
    const uint32_t first = spirv_word(bytes.subspan(end), 0);
    const auto opcode = static_cast<spv::Op>(first & 0xffffU);
    const size_t size = size_t{first >> 16U} * 4;
    if (size == 0 || size > bytes.size() - end) break;
    if (after_function && opcode != spv::Op::OpFunction) break;
    const ByteView instruction = bytes.subspan(end, size);
    end += size;
    after_function = opcode == spv::Op::OpFunctionEnd;

    if (opcode == spv::Op::OpName) {
      names[spirv_word(instruction, 1)] = spirv_string(instruction, 2);
    } else if (opcode == spv::Op::OpTypeStruct) {
      report(without_type_prefix(take_name(spirv_word(instruction, 1))), Place::symbol);
    } else if (opcode == spv::Op::OpFunctionParameter) {
      report(take_name(spirv_word(instruction, 2)), Place::argument);
    } else if (opcode == spv::Op::OpFunction ||
               (opcode == spv::Op::OpVariable &&
                spirv_word(instruction, 3) != static_cast<uint32_t>(spv::StorageClass::Function))) {
      report(take_name(spirv_word(instruction, 2)), Place::symbol);
    } else if (opcode == spv::Op::OpDecorate &&
               spirv_word(instruction, 2) ==
                   static_cast<uint32_t>(spv::Decoration::LinkageAttributes)) {
      report(spirv_string(instruction, 3), Place::symbol);
    }
  }
  report(sdk::text_of(bytes.first(end)), Place::other);
  return end;
}

}  // namespace clpack::packer::audit
