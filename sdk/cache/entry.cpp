#include "sdk/cache/entry.hpp"

#include <algorithm>

#include "sdk/crypto/primitives.hpp"

namespace clpack::sdk {
namespace {

constexpr std::string_view kCacheMagic = "CLPCACH1";
constexpr size_t kCacheSaltSize = 32;
using CacheTrailer = std::array<uint8_t, kCacheSaltSize + kCacheMagic.size()>;
static_assert(kTagSize + sizeof(CacheTrailer) == kCacheEntryOverhead);

// The salt gives each write a key of its own, so the nonce can be zero.
Secret key_for_write(ByteView entry_key, const CacheTrailer& trailer) {
  return hkdf_expand(entry_key, {bytes_of("clpack cache write"), trailer});
}

}  // namespace

Secret cache_entry_key(ByteView user_secret, ByteView product_secret, const Digest& binding) {
  return hkdf_expand(hkdf_extract(user_secret, {product_secret}),
                     {bytes_of("clpack cache entry"), binding});
}

std::string cache_entry_name(ByteView entry_key) {
  return to_hex(hkdf_expand(entry_key, {bytes_of("clpack cache name")}, 16));
}

Bytes seal_cache_entry(ByteView entry_key, ByteView binary) {
  CacheTrailer trailer{};
  fill_random(MutableBytes(trailer).first(kCacheSaltSize));
  std::ranges::copy(kCacheMagic, trailer.begin() + kCacheSaltSize);
  Bytes file = aead_seal(key_for_write(entry_key, trailer), Nonce{}, binary);
  file.insert(file.end(), trailer.begin(), trailer.end());
  return file;
}

std::optional<CacheEntry> open_cache_entry(ByteView entry_key, Secret file) {
  if (file.size() <= kCacheEntryOverhead || !text_of(file).ends_with(kCacheMagic)) {
    return std::nullopt;
  }
  CacheTrailer trailer{};
  std::ranges::copy(ByteView(file).last(trailer.size()), trailer.begin());
  file.truncate(file.size() - trailer.size());
  auto binary = aead_open(key_for_write(entry_key, trailer), Nonce{}, std::move(file));
  if (!binary) return std::nullopt;
  return CacheEntry{std::move(*binary), to_hex(ByteView(trailer).first(8))};
}

}  // namespace clpack::sdk
