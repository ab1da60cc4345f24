#include "packer/audit/bitstream.hpp"

#include <algorithm>
#include <map>

namespace clpack::packer::audit {
namespace {

enum BuiltinId : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kPlainRecord, kFirstOwnId };
enum Encoding : uint8_t { kLiteral, kFixed, kVariable, kArray, kChar6, kBlob };

constexpr uint64_t kBlockInfoBlock = 0;
constexpr uint64_t kSetBlockId = 1;
constexpr int kDeepestBlock = 16;
constexpr size_t kLongestAbbreviation = 128;
constexpr std::string_view kChar6Alphabet =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

struct Field {
  Encoding encoding;
  uint64_t value;  // the literal, or the width
};
using Abbreviation = std::vector<Field>;

class BitstreamWalker {
 public:
  BitstreamWalker(ByteView bytes, const BitstreamVisitor& visitor)
      : bits_(bytes), visitor_(visitor) {}

  size_t walk() {
    bits_.fixed(32);
    while (at_top_level_block()) {
      bits_.fixed(2);
      block(0);
    }
    return bits_.bytes_read();
  }

 private:
  // Whatever a wrapper puts after the last block is not part of the stream.
  bool at_top_level_block() const {
    if (bits_.bits_left() < 64) return false;
    BitReader ahead = bits_;
    const uint64_t header = ahead.fixed(32);
    const bool enters =
        (header & 3U) == kEnterBlock && (header >> 10U) >= 2 && (header >> 13U) == 0;
    const uint64_t words = ahead.fixed(32);
    return enters && words > 0 && words * 32 <= ahead.bits_left();
  }

  void block(int depth) {
    const uint64_t id = bits_.variable(8);
    const uint64_t width = bits_.variable(4);
    bits_.align();
    bits_.fixed(32);  // its length
    if (depth > kDeepestBlock || width < 2) fail_damaged_bitcode();
    if (id == kBlockInfoBlock) shared_.clear();
    visitor_.enter(id);

    std::vector<Abbreviation> own;
    uint64_t described = 0;  // in the block-info block: the block that abbreviations are for
    for (uint64_t entry = bits_.fixed(width); entry != kEndBlock; entry = bits_.fixed(width)) {
      if (entry == kEnterBlock) {
        block(depth + 1);
      } else if (entry == kDefineAbbreviation) {
        (id == kBlockInfoBlock ? shared_[described] : own).push_back(abbreviation());
      } else {
        read_record(id, entry, own);
        if (id != kBlockInfoBlock) {
          visitor_.record(record_);
        } else if (record_.code == kSetBlockId && !record_.operands.empty()) {
          described = record_.operands[0];
        }
      }
    }
    bits_.align();
  }

  Abbreviation abbreviation() {
    const uint64_t count = bits_.variable(5);
    if (count == 0 || count > kLongestAbbreviation) fail_damaged_bitcode();
    Abbreviation fields(count);
    for (Field& field : fields) {
      if (bits_.fixed(1) != 0) {
        field = {kLiteral, bits_.variable(8)};
        continue;
      }
      const uint64_t encoding = bits_.fixed(3);
      if (encoding == kLiteral || encoding > kBlob) fail_damaged_bitcode();
      field = {static_cast<Encoding>(encoding), 0};
      if (encoding != kFixed && encoding != kVariable) continue;
      field.value = bits_.variable(5);
      if (field.value == 0) field.encoding = kLiteral;
    }
    return fields;
  }

  void read_record(uint64_t id, uint64_t entry, const std::vector<Abbreviation>& own) {
    record_.block = id;
    record_.operands.clear();
    record_.blob = {};
    if (entry == kPlainRecord) {
      record_.code = bits_.variable(6);
      array({kVariable, 6});
      return;
    }
    const std::vector<Abbreviation>& shared = shared_[id];
    const uint64_t index = entry - kFirstOwnId;
    if (index >= shared.size() + own.size()) fail_damaged_bitcode();
    abbreviated(index < shared.size() ? shared[index] : own[index - shared.size()]);
  }

  void abbreviated(const Abbreviation& fields) {
    record_.code = scalar(fields[0]);
    for (size_t i = 1; i < fields.size(); ++i) {
      if (fields[i].encoding == kArray) {
        // Elements of no width would let a few bits ask for any amount of work.
        ++i;
        if (i != fields.size() - 1 || fields[i].encoding == kLiteral) fail_damaged_bitcode();
        array(fields[i]);
      } else if (fields[i].encoding == kBlob) {
        const uint64_t size = bits_.variable(6);
        bits_.align();
        record_.blob = bits_.take(size);
        bits_.align();
      } else {
        record_.operands.push_back(scalar(fields[i]));
      }
    }
  }

  void array(Field element) {
    for (uint64_t left = bits_.variable(6); left > 0; --left) {
      record_.operands.push_back(scalar(element));
    }
  }

  uint64_t scalar(Field field) {
    switch (field.encoding) {
      case kLiteral:
        return field.value;
      case kFixed:
        return bits_.fixed(field.value);
      case kVariable:
        return bits_.variable(field.value);
      case kChar6:
        return static_cast<uint8_t>(kChar6Alphabet[bits_.fixed(6)]);
      default:
        fail_damaged_bitcode();
    }
  }

  BitReader bits_;
  const BitstreamVisitor& visitor_;
  std::map<uint64_t, std::vector<Abbreviation>> shared_;  // by block id
  Record record_;
};

}  // namespace

void fail_damaged_bitcode() { throw Unreadable("damaged LLVM bitcode"); }

uint64_t BitReader::fixed(uint64_t width) {
  if (width > 32 || width > bits_left()) fail_damaged_bitcode();
  const uint8_t* first = bytes_.data() + position_ / 8;
  const uint64_t skipped = position_ % 8;
  uint64_t window = 0;
  for (uint64_t i = 0; i * 8 < skipped + width; ++i) window |= uint64_t{first[i]} << (i * 8);
  position_ += width;
  return (window >> skipped) & ((uint64_t{1} << width) - 1);
}

uint64_t BitReader::variable(uint64_t width) {
  if (width < 2 || width > 32) fail_damaged_bitcode();
  const uint64_t more = uint64_t{1} << (width - 1);
  uint64_t value = 0;
  for (uint64_t shift = 0; shift < 64; shift += width - 1) {
    const uint64_t chunk = fixed(width);
    value |= (chunk & (more - 1)) << shift;
    if ((chunk & more) == 0) return value;
  }
  fail_damaged_bitcode();
}

void BitReader::align() { fixed((32 - position_ % 32) % 32); }

ByteView BitReader::take(uint64_t size) {
  if (size > bits_left() / 8) fail_damaged_bitcode();
  const ByteView taken = bytes_.subspan(bytes_read(), size);
  position_ += size * 8;
  return taken;
}

size_t walk_bitstream(ByteView bytes, const BitstreamVisitor& visitor) {
  return BitstreamWalker(bytes, visitor).walk();
}

}  // namespace clpack::packer::audit
