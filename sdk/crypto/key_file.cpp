// Reads keys in PEM and DER. OpenSSL's decoders take milliseconds to start. RFC 8410 and RFC 5480
// give each of our keys a single encoding, so a comparison with its fixed prefix replaces them.
#include "sdk/crypto/key_file.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/crypto/base64.hpp"

namespace clpack::sdk {
namespace {

using std::string_view_literals::operator""sv;

struct KeyEncoding {
  std::optional<KeyKind> kind;  // none for a key that the SDK only names in an error
  std::string_view prefix;      // the DER before the raw bytes
  std::string_view description;
  size_t raw_size = kKeySize;
};

constexpr std::array<KeyEncoding, 5> kKeyEncodings = {{
    {KeyKind::kSigner, "\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"sv,
     "a signer's Ed25519 or P-256 public key (NAME.sign.pub)"},
    {KeyKind::kSigner,
     "\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01"
     "\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00"sv,
     "a signer's P-256 public key (NAME.sign.pub)", kP256KeySize},
    {KeyKind::kRecipient, "\x30\x2a\x30\x05\x06\x03\x2b\x65\x6e\x03\x21\x00"sv,
     "a product's X25519 public key (NAME.product.pub)"},
    {KeyKind::kProductKey, "\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x6e\x04\x22\x04\x20"sv,
     "a product's X25519 private key (NAME.product.pem)"},
    {std::nullopt, "\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"sv,
     "a private signing key (NAME.sign.pem), which must never ship"},
}};

const KeyEncoding* encoding_of(ByteView der) {
  for (const KeyEncoding& encoding : kKeyEncodings) {
    const bool has_its_size = der.size() == encoding.prefix.size() + encoding.raw_size;
    if (has_its_size && text_of(der).starts_with(encoding.prefix)) return &encoding;
  }
  return nullptr;
}

const KeyEncoding& encoding_of(KeyKind kind) {
  return *std::ranges::find(kKeyEncodings, kind, &KeyEncoding::kind);
}

struct PemBlock {
  std::string label;  // empty if there is no block
  Secret der;
};

// OpenSSL's own PEM reader is not used, because it frees a copy of the base64 without wiping it.
PemBlock read_pem(ByteView file) {
  constexpr std::string_view kBegin = "-----BEGIN ";
  constexpr std::string_view kDashes = "-----";
  std::string_view text = text_of(file);
  const size_t begin = text.find(kBegin);
  if (begin == std::string_view::npos) return {};
  text.remove_prefix(begin + kBegin.size());
  const std::string_view label = text.substr(0, text.find(kDashes));
  const size_t end = text.find(concat("-----END ", label, kDashes));
  if (end == std::string_view::npos || end < label.size() + kDashes.size()) return {};
  return {std::string(label),
          from_base64(text.substr(0, end).substr(label.size() + kDashes.size()))};
}

}  // namespace

Digest key_id(ByteView raw) { return sha256(join_bytes({bytes_of("clpack/1 key id"), raw})); }

Secret parse_key(KeyKind kind, ByteView data) {
  if (data.size() > limits::kKeyFileSize) fail(CLPACK_ERROR_LIMIT, "a key is at most 64 KiB");
  PemBlock pem;
  if (encoding_of(data) == nullptr) pem = read_pem(data);
  const ByteView der = pem.label.empty() ? data : ByteView(pem.der);
  const KeyEncoding* encoding = encoding_of(der);
  if (encoding != nullptr && encoding->kind == kind) return Secret(der.last(encoding->raw_size));

  std::string_view found = "a key of another algorithm or form";
  if (encoding != nullptr) {
    found = encoding->description;
  } else if (pem.label.empty()) {
    found = "neither PEM in ASCII or UTF-8, nor DER";
  } else if (pem.label.starts_with("ENCRYPTED")) {
    found = "a key under a passphrase";
  } else if (pem.label.ends_with("PRIVATE KEY")) {
    found = "a private key of another algorithm or form";
  }
  fail(CLPACK_ERROR_BAD_KEY, "expected ", encoding_of(kind).description, ", but this is ", found);
}

Secret read_key(KeyKind kind, const Path& path) {
  const Secret data = read_file(path, limits::kKeyFileSize);
  try {
    return parse_key(kind, data);
  } catch (const Failure& failure) {
    fail(failure.status(), to_utf8(path), ": ", failure.what());
  }
}

}  // namespace clpack::sdk
