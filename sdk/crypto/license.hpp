// A license: product keys that an issuer grants to one customer. docs/format.md specifies the file,
// and its rules L1 to L13. What breaks one is CLPACK_ERROR_LICENSE, with a message for the
// customer.
#pragma once

#include <limits>

#include "sdk/crypto/hpke.hpp"
#include "sdk/crypto/signature.hpp"

namespace clpack::sdk {

constexpr uint64_t kEveryRelease = std::numeric_limits<uint64_t>::max();
constexpr size_t kLicenseSizeLimit = 64 << 10;

// A day as the decimal number YYYYMMDD.
bool is_day(uint32_t day);
uint32_t today_in_utc();
std::string day_text(uint32_t day);  // "2027-12-31"

struct License {
  Digest issuer_id{};
  Digest recipient_id{};  // of the product key that the granted keys are encrypted for
  uint64_t last_release = kEveryRelease;
  uint32_t last_day = 0;  // 0 if it never ends
  bool for_one_machine = false;
  std::string customer;
  std::vector<Digest> granted_ids;
  Bytes sealed_keys;
  Signature signature{};

  // These are what the issuer and the reader share of the construction.
  Bytes hpke_info() const;
  PreSharedKey hpke_psk(std::string_view machine) const;
  Bytes signed_message() const;
  std::string to_text() const;

  void require_not_expired() const;
  void require_release(uint64_t release) const;

  // Decrypts the granted keys, in the order of their ids, with one of the product's own.
  std::vector<HpkeKey> granted_keys(std::span<const HpkeKey> own, std::string_view machine) const;
};

// Checks the signature, and only then reads the fields.
License read_license(ByteView file, std::span<const SignerKey> issuers);

}  // namespace clpack::sdk
