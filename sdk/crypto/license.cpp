#include "sdk/crypto/license.hpp"

#include <algorithm>
#include <chrono>

#include "sdk/base/failure.hpp"
#include "sdk/base/field_cursor.hpp"
#include "sdk/crypto/base64.hpp"
#include "sdk/crypto/key_file.hpp"

namespace clpack::sdk {
namespace {

constexpr uint32_t kLicenseVersion = 1;
constexpr size_t kFixedTermsSize = 83;
constexpr std::string_view kLicenseBegin = "-----BEGIN CLPACK LICENSE-----";
constexpr std::string_view kLicenseEnd = "-----END CLPACK LICENSE-----";
constexpr std::string_view kLicenseDamaged = "the license is damaged: ";

template <class... Parts>
void require_license(bool holds, const char* rule, const Parts&... problem) {
  if (!holds) fail(CLPACK_ERROR_LICENSE, problem..., " (rule ", rule, ")");
}

Bytes terms_of(const License& license) {
  Bytes terms = join_bytes({little_endian(kLicenseVersion), license.issuer_id, license.recipient_id,
                            little_endian(license.last_release), little_endian(license.last_day),
                            little_endian(static_cast<uint8_t>(license.for_one_machine)),
                            little_endian(static_cast<uint8_t>(license.granted_ids.size())),
                            little_endian(static_cast<uint8_t>(license.customer.size())),
                            bytes_of(license.customer)});
  for (const Digest& id : license.granted_ids) terms.insert(terms.end(), id.begin(), id.end());
  return terms;
}

Bytes license_message(ByteView body) {
  return join_bytes({bytes_of("clpack/1 license"), sha256(body)});
}

// The bytes that the base64 stands for. `text` has no white space.
Secret license_data(std::string_view text) {
  const Secret begin = without_white_space(kLicenseBegin);
  const Secret end = without_white_space(kLicenseEnd);
  require_license(text.starts_with(text_of(begin)) && text.ends_with(text_of(end)), "L2",
                  "this is not a whole license: save the lines from ", kLicenseBegin, " to ",
                  kLicenseEnd, ", and nothing else, as plain text in UTF-8");
  text.remove_suffix(end.size());
  return from_base64(text.substr(text.rfind(':') + 1));
}

License parse_license_body(ByteView body) {
  FieldCursor cursor(body.subspan(sizeof kLicenseVersion));
  License license;
  uint8_t flags = 0;
  uint8_t grant_count = 0;
  uint8_t customer_size = 0;
  cursor.read_all(license.issuer_id, license.recipient_id, license.last_release, license.last_day,
                  flags, grant_count, customer_size);
  const size_t sealed_size = sizeof(PublicKey) + grant_count * kKeySize + kTagSize;
  const auto require_field = [](bool holds, const char* problem) {
    require_license(holds, "L7", kLicenseDamaged, problem);
  };
  require_field(cursor.rest().size() == customer_size + grant_count * sizeof(Digest) + sealed_size,
                "its size does not fit its counts");
  require_field(flags <= 1, "it has an unknown flag");
  require_field(grant_count > 0, "it grants nothing");
  require_field(license.last_day == 0 || is_day(license.last_day), "its last day is no date");
  license.for_one_machine = flags == 1;
  license.customer = text_of(cursor.take(customer_size));
  require_field(customer_size > 0 && is_printable(license.customer),
                "its customer is empty or has a control character");
  license.granted_ids.resize(grant_count);
  for (Digest& id : license.granted_ids) cursor.read(id);
  license.sealed_keys = join_bytes({cursor.rest()});
  return license;
}

}  // namespace

bool is_day(uint32_t day) {
  const std::chrono::year year(static_cast<int>(day / 10000));
  return day >= 1000'01'01 && day <= 9999'12'31 &&
         (year / std::chrono::month(day / 100 % 100) / std::chrono::day(day % 100)).ok();
}

uint32_t today_in_utc() {
  const std::chrono::year_month_day now(
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return static_cast<uint32_t>(int{now.year()}) * 10000 + unsigned{now.month()} * 100 +
         unsigned{now.day()};
}

std::string day_text(uint32_t day) { return std::to_string(day).insert(6, "-").insert(4, "-"); }

Bytes License::hpke_info() const {
  return join_bytes({bytes_of("clpack/1 granted keys"), terms_of(*this)});
}

PreSharedKey License::hpke_psk(std::string_view machine) const {
  constexpr std::string_view kLabel = "clpack/1 machine";
  if (!for_one_machine) return {};
  return {hkdf_extract(bytes_of(kLabel), {bytes_of(machine)}), kLabel};
}

Bytes License::signed_message() const {
  return license_message(join_bytes({terms_of(*this), sealed_keys}));
}

std::string License::to_text() const {
  constexpr size_t kLineSize = 64;
  std::string text = concat(kLicenseBegin, "\nCustomer: ", customer, '\n');
  if (last_day != 0) text += concat("Last day: ", day_text(last_day), '\n');
  if (last_release != kEveryRelease) text += concat("Last release: ", last_release, '\n');
  if (for_one_machine) text += "Machines: one\n";
  text += "Data:\n";
  const std::string data = to_base64(join_bytes({terms_of(*this), sealed_keys, signature}));
  for (size_t at = 0; at < data.size(); at += kLineSize) text += data.substr(at, kLineSize) + '\n';
  return concat(text, kLicenseEnd, '\n');
}

void License::require_not_expired() const {
  if (last_day == 0) return;
  require_license(today_in_utc() <= last_day, "L9", "the license expired on ", day_text(last_day));
}

void License::require_release(uint64_t release) const {
  require_license(release <= last_release, "L13", "the license ends with release ", last_release,
                  ", and this is the newer release ", release);
}

std::vector<HpkeKey> License::granted_keys(std::span<const HpkeKey> own,
                                           std::string_view machine) const {
  const auto id_of = [](const HpkeKey& key) { return key_id(key.public_key()); };
  const auto recipient = std::ranges::find(own, recipient_id, id_of);
  require_license(recipient != own.end(), "L10", "the license is for another product");
  const auto raw = hpke_open(*recipient, hpke_info(), sealed_keys, {}, hpke_psk(machine));
  require_license(raw.has_value(), "L11",
                  !for_one_machine  ? "the license is damaged: its keys do not decrypt"
                  : machine.empty() ? "the license is for one machine, and none was named"
                                    : "the license is for another machine");
  FieldCursor cursor(*raw);
  std::vector<HpkeKey> keys;
  for (const Digest& id : granted_ids) {
    require_license(id_of(keys.emplace_back(cursor.take(kKeySize))) == id, "L12", kLicenseDamaged,
                    "it holds another key than it names");
  }
  return keys;
}

License read_license(ByteView file, std::span<const SignerKey> issuers) {
  require_license(file.size() <= kLicenseSizeLimit, "L1",
                  "this is not a license: it is over 64 KiB");
  const Secret text = without_white_space(without_byte_order_mark(text_of(file)));
  const Secret data = license_data(text_of(text));
  require_license(data.size() >= kFixedTermsSize + sizeof(Signature), "L3", kLicenseDamaged,
                  "a part of it is missing or changed");
  require_license(from_little_endian<uint32_t>(data) == kLicenseVersion, "L4",
                  "the license is damaged, or needs a newer version of this product");

  const ByteView body = ByteView(data).first(data.size() - sizeof(Signature));
  const auto signature = to_array<sizeof(Signature)>(ByteView(data).subspan(body.size()));
  const auto issuer_id = to_array<sizeof(Digest)>(body.subspan(sizeof kLicenseVersion));
  const auto issuer = std::ranges::find(issuers, issuer_id, key_id);
  require_license(issuer != issuers.end(), "L5",
                  "the license is from an issuer that this product does not trust");
  require_license(verify_signature(*issuer, license_message(body), signature), "L6",
                  kLicenseDamaged, "its signature does not match");

  License license = parse_license_body(body);
  license.signature = signature;
  require_license(std::ranges::equal(without_white_space(license.to_text()), text), "L8",
                  kLicenseDamaged, "its text was edited, or not saved as UTF-8");
  return license;
}

}  // namespace clpack::sdk
