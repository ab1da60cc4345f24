#include "sdk/format/compression.hpp"

#define ZSTD_STATIC_LINKING_ONLY  // for the custom allocator
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <new>

#include "sdk/base/failure.hpp"
#include "sdk/format/rules.hpp"

namespace clpack::sdk {
namespace {

// zstd does not say how much it frees, so each block starts with its size.
constexpr size_t kSizePrefix = alignof(std::max_align_t);

void* allocate_for_zstd(void* /*opaque*/, size_t size) {
  auto* block = new (std::nothrow) uint8_t[kSizePrefix + size];
  if (block == nullptr) return nullptr;
  std::memcpy(block, &size, sizeof size);
  return block + kSizePrefix;
}

void wipe_for_zstd(void* /*opaque*/, void* address) {
  if (address == nullptr) return;
  uint8_t* block = static_cast<uint8_t*>(address) - kSizePrefix;
  size_t size = 0;
  std::memcpy(&size, block, sizeof size);
  wipe(address, size);
  delete[] block;
}

constexpr ZSTD_customMem kWipedMemory = {allocate_for_zstd, wipe_for_zstd, nullptr};

size_t unless_out_of_memory(size_t result) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return result;
}

size_t check_zstd(size_t result) {
  if (ZSTD_isError(unless_out_of_memory(result)) != 0) {
    fail(CLPACK_ERROR_INTERNAL, "zstd failed: ", ZSTD_getErrorName(result));
  }
  return result;
}

// A level's own window and match finder would not reach all of a large base.
void reach_into(ZSTD_CCtx* context, ByteView base, size_t plain_size) {
  const auto bits = static_cast<int>(std::bit_width(base.size() + plain_size));
  check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog,
                                    std::clamp(bits, ZSTD_WINDOWLOG_MIN, ZSTD_WINDOWLOG_MAX)));
  if (base.size() > (1 << 20)) {
    check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1));
  }
  check_zstd(ZSTD_CCtx_refPrefix(context, base.data(), base.size()));
}

}  // namespace

Secret compress(ByteView plain, int level, ByteView base) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
      ZSTD_createCCtx_advanced(kWipedMemory), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  check_zstd(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level));
  if (!base.empty()) reach_into(context.get(), base, plain.size());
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

  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
      ZSTD_createDCtx_advanced(kWipedMemory), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  if (!base.empty()) check_zstd(ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size()));
  Secret plain(plain_size);
  const size_t size = unless_out_of_memory(
      ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), frame.data(), frame.size()));
  require(size == plain_size, "B5", "a blob does not decompress");
  return plain;
}

}  // namespace clpack::sdk
