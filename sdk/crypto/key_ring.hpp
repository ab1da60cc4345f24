#pragma once

#include <clpack/clpack.h>

#include <functional>
#include <mutex>

#include "sdk/crypto/key_file.hpp"
#include "sdk/crypto/license.hpp"

namespace clpack::sdk {

// HPKE's `info`, which binds a wrapped pack key to its product and release.
Bytes wrapping_info(std::string_view product, uint64_t release);

struct UnwrappedKey {
  Secret pack_key;
  // Derived from the product key, so the same for all its packs. Empty if a provider unwrapped.
  Secret product_secret;
};

// Nothing if the pack key is wrapped for another key.
std::optional<UnwrappedKey> unwrap_with(const HpkeKey& key, const clpack_wrapped_key& wrapped);

// Where licenses may appear while the product runs.
struct LicensePlace {
  Path path;  // a file, or a folder of files that end in .license
  Secret machine{};
  Path machine_file{};  // if it is set, its first line is the machine
};

// The signers that a product trusts, and its ways to unwrap a pack key.
class KeyRing {
 public:
  using Provider = std::function<clpack_status(const clpack_wrapped_key&, uint8_t*)>;

  void add_signer(ByteView raw) { signers_.emplace_back(raw.begin(), raw.end()); }
  void add_issuer(ByteView raw) { issuers_.emplace_back(raw.begin(), raw.end()); }
  void add_product_key(ByteView raw) { product_keys_.emplace_back(raw); }
  void add_provider(Provider provider) { providers_.push_back(std::move(provider)); }
  void watch_licenses(LicensePlace place) { license_places_.push_back(std::move(place)); }

  // Adds nothing unless the license is valid today. Its keys stay encrypted until a pack needs one.
  // Other threads may open packs meanwhile.
  License add_license(ByteView file, std::string_view machine);

  bool takes_licenses() const { return !issuers_.empty(); }

  // Null if no trusted signer has this id.
  const SignerKey* find_signer(const Digest& id) const;

  // Nothing if the key is wrapped for someone else.
  std::optional<UnwrappedKey> unwrap(const clpack_wrapped_key& wrapped) const;
  std::optional<UnwrappedKey> ask_providers(const clpack_wrapped_key& wrapped) const;

  // A key of one of the `recipients`, from any license that grants it today for this release. If
  // all that name one are refused, it throws. A watched file that is no license of a trusted issuer
  // names no key, so it only adds its refusal to `unread`.
  std::optional<HpkeKey> licensed_key(std::span<const Digest> recipients, uint64_t release,
                                      std::vector<std::string>* unread = nullptr) const;

 private:
  struct HeldLicense {
    License license;
    Secret machine;
  };

  std::vector<SignerKey> signers_;
  std::vector<SignerKey> issuers_;
  std::vector<HpkeKey> product_keys_;
  std::vector<HeldLicense> licenses_;
  std::unique_ptr<std::mutex> licenses_mutex_ = std::make_unique<std::mutex>();
  std::vector<LicensePlace> license_places_;
  std::vector<Provider> providers_;
};

}  // namespace clpack::sdk
