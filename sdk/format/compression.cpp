#include "sdk/format/compression.hpp"

#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>

#include "sdk/base/failure.hpp"
#include "sdk/format/rules.hpp"

namespace clpack::sdk {
namespace {

size_t check_zstd(size_t result) {
  if (ZSTD_isError(result) != 0) {
    fail(CLPACK_ERROR_INTERNAL, "zstd failed: ", ZSTD_getErrorName(result));
  }
  return result;
}

// A compression level's default window and match finder would not reach all of a large base.
void reference_base(ZSTD_CCtx* context, ByteView base, size_t plain_size) {
  const auto bits = static_cast<int>(std::bit_width(base.size() + plain_size));
  const ZSTD_bounds allowed = ZSTD_cParam_getBounds(ZSTD_c_windowLog);
  check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog,
                                    std::clamp(bits, allowed.lowerBound, allowed.upperBound)));
  if (base.size() > (1 << 20)) {
    check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1));
  }
  check_zstd(ZSTD_CCtx_refPrefix(context, base.data(), base.size()));
}

// A decompression context keeps the literals of its latest blocks, which are pieces of the vendor's
// code, and zstd has no call that wipes them. So the context decompresses one more block (RFC 8878,
// 3.1.1.3), with as many literals as it can have held, all zero. `room` receives that block.
void wipe_literals(ZSTD_DCtx* context, MutableBytes room) {
  constexpr uint32_t kRunWithLongestSize = 0b1101;
  const auto literals =
      little_endian(static_cast<uint32_t>(room.size()) << 4 | kRunWithLongestSize);
  // clang-format off
  const std::array<uint8_t, 14> frame = {
      0x28, 0xB5, 0x2F, 0xFD, 0x00, 0x38,           // a frame with a window of one whole block
      0x2D, 0x00, 0x00,                             // its last block: compressed, of 5 bytes
      literals[0], literals[1], literals[2], 0x00,  // a run of zeros
      0x00};                                        // no sequences
  // clang-format on
  check_zstd(ZSTD_decompressDCtx(context, room.data(), room.size(), frame.data(), frame.size()));
}

struct Decompressor {
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::array<uint8_t, ZSTD_BLOCKSIZE_MAX> room_for_zeros;
};

// One that has been wiped. Touching a new one's pages can take longer than decompressing a payload.
std::atomic<Decompressor*> spare_decompressor = nullptr;

}  // namespace

Secret compress(ByteView plain, int level, ByteView base) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  check_zstd(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level));
  if (!base.empty()) reference_base(context.get(), base, plain.size());
  Secret room(ZSTD_compressBound(plain.size()));
  room.truncate(check_zstd(
      ZSTD_compress2(context.get(), room.data(), room.size(), plain.data(), plain.size())));
  return room;
}

Secret decompress(ByteView frame, size_t plain_size, ByteView base) {
  require(text_of(frame).starts_with(text_of(little_endian(uint32_t{ZSTD_MAGICNUMBER}))), "B3",
          "a blob is not a zstd frame");
  require(ZSTD_findFrameCompressedSize(frame.data(), frame.size()) == frame.size(), "B3",
          "a blob is not exactly one zstd frame");
  require(ZSTD_getFrameContentSize(frame.data(), frame.size()) == plain_size, "B4",
          "a blob's size differs from the header's");

  Secret plain(plain_size);
  std::unique_ptr<Decompressor> own(spare_decompressor.exchange(nullptr));
  if (!own) own = std::make_unique<Decompressor>();
  const auto& context = own->context;
  if (!context) throw std::bad_alloc();
  // Running out of memory is the only way for this to fail.
  if (!base.empty() &&
      ZSTD_isError(ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size())) != 0) {
    throw std::bad_alloc();
  }
  const size_t size =
      ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), frame.data(), frame.size());
  wipe_literals(
      context.get(),
      std::span(own->room_for_zeros).first(std::min<size_t>(plain_size, ZSTD_BLOCKSIZE_MAX)));
  own.reset(spare_decompressor.exchange(own.release()));
  require(size == plain_size, "B5", "a blob does not decompress");
  return plain;
}

}  // namespace clpack::sdk
