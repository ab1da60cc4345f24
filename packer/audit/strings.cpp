#include "packer/audit/strings.hpp"

#include <algorithm>

#include "packer/support/elf.hpp"
#include "packer/support/ze_info.hpp"
#include "packer/targets/nvidia/ptx.hpp"
#include "sdk/base/text.hpp"
#include "sdk/spirv/reader.hpp"

namespace clpack::packer::audit {
namespace {

constexpr int kDeepestContainer = 8;
constexpr uint64_t kCompressedSection = 0x800;
constexpr uint8_t kSectionSymbol = 3;
constexpr uint8_t kFileSymbol = 4;

// Intel's GPU format, zebin, describes arguments in YAML.
void find_ze_info_arguments(std::string_view yaml, const Sink& sink) {
  for (const std::string_view name : read_ze_info(yaml).argument_names) {
    sink({name, Place::argument, "Intel's kernel information"});
  }
}

// Bitcode's text is not aligned to bytes. No compiler puts any in a GPU's binary unless asked to.
bool starts_with_bitcode(ByteView bytes) {
  // The magic number, and then the header of the identification block that comes first.
  return sdk::text_of(bytes).starts_with(std::string_view("BC\xc0\xde\x35\x14\0\0", 8));
}

class ContainerScanner {
 public:
  explicit ContainerScanner(const Sink& sink) : sink_(sink) {}

  // Every byte goes either to the container that it is part of, or to the sink.
  void scan(ByteView bytes, Place place, std::string_view container, int depth) {
    if (depth > kDeepestContainer) throw Unreadable("containers that are nested too deeply");
    size_t reported = 0;
    for (size_t at = 0; at < bytes.size();) {
      const uint8_t first = bytes[at];
      // The first bytes of the magic numbers of bitcode, ELF and SPIR-V.
      const bool may_start = first == 'B' || first == 0x7f || first == 0x03;
      const size_t size = may_start ? nested(bytes.subspan(at), depth) : 0;
      if (size == 0) {
        ++at;
        continue;
      }
      sink_({sdk::text_of(bytes.subspan(reported, at - reported)), place, container});
      at += size;
      reported = at;
    }
    sink_({sdk::text_of(bytes.subspan(reported)), place, container});
  }

 private:
  size_t nested(ByteView bytes, int depth) {
    if (starts_with_bitcode(bytes)) throw Unreadable("embedded LLVM bitcode");
    if (sdk::spirv::starts_with_module(bytes)) return find_spirv_strings(bytes, sink_);
    return elf::has_magic(bytes) ? elf_file(bytes, depth + 1) : 0;
  }

  size_t elf_file(ByteView bytes, int depth) {
    constexpr std::string_view kElf = "an ELF file";
    auto file = elf::read(bytes);
    if (!file) throw Unreadable("a damaged ELF file");
    for (const elf::Symbol& symbol : elf::symbols(*file)) {
      if (symbol.section != 0 && symbol.type != kSectionSymbol && symbol.type != kFileSymbol) {
        sink_({symbol.name, Place::symbol, "an ELF symbol table"});
      }
    }

    std::erase_if(file->sections, [](const auto& section) { return section.bytes.empty(); });
    std::ranges::sort(file->sections, {}, [](const auto& section) { return section.bytes.data(); });
    size_t done = 1;  // past the first byte, or the file would be found inside itself
    for (const elf::Section& section : file->sections) {
      const auto start = static_cast<size_t>(section.bytes.data() - bytes.data());
      if (start < done) continue;  // it overlaps another, and what is left is scanned as a gap
      scan(bytes.subspan(done, start - done), Place::other, kElf, depth);
      describe(section);
      scan(section.bytes, holds_data(section) ? Place::data : Place::other, kElf, depth);
      done = start + section.bytes.size();
    }
    scan(bytes.subspan(done, file->size - done), Place::other, kElf, depth);
    return file->size;
  }

  static bool holds_data(const elf::Section& section) {
    return sdk::contains(section.name, "data") || section.name.starts_with(".nv.global") ||
           section.name.starts_with(".nv.constant");
  }

  void describe(const elf::Section& section) {
    // No driver or default compiler setting compresses a section; `-gz` does, for debug data.
    if ((section.flags & kCompressedSection) != 0 || section.name.starts_with(".zdebug")) {
      throw Unreadable("a compressed ELF section");
    }
    if (section.name == ".ze_info") find_ze_info_arguments(sdk::text_of(section.bytes), sink_);
  }

  const Sink& sink_;
};

}  // namespace

void find_strings(ByteView payload, const Sink& sink) {
  const auto text = sdk::text_of(payload);
  const auto lines = text.substr(0, text.find('\0'));
  const auto symbols = ptx_symbols(lines);
  for (const std::string_view name : symbols.value_or(std::vector<std::string_view>())) {
    sink({name, Place::symbol, "PTX"});
  }
  ContainerScanner(sink).scan(payload, Place::other, symbols ? "PTX" : "plain bytes", 0);
}

}  // namespace clpack::packer::audit
