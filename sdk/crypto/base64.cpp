#include "sdk/crypto/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>

namespace clpack::sdk {

Secret without_white_space(std::string_view text) {
  Secret rest(text.size());
  const auto is_space = [](uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  };
  const uint8_t* end = std::ranges::remove_copy_if(bytes_of(text), rest.data(), is_space).out;
  rest.truncate(static_cast<size_t>(end - rest.data()));
  return rest;
}

std::string to_base64(ByteView bytes) {
  Bytes text((bytes.size() + 2) / 3 * 4 + 1);  // OpenSSL adds a NUL.
  EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
  return {text.begin(), text.end() - 1};
}

Secret from_base64(std::string_view text) {
  const Secret base64 = without_white_space(text);
  if (base64.empty()) return {};
  Secret bytes(base64.size());
  const int decoded = EVP_DecodeBlock(bytes.data(), base64.data(), static_cast<int>(base64.size()));
  const auto padding = std::ranges::count(base64, '=');  // OpenSSL decodes it as zero bytes.
  bytes.truncate(static_cast<size_t>(std::max<std::ptrdiff_t>(decoded - padding, 0)));
  return bytes;
}

}  // namespace clpack::sdk
