#include "sdk/crypto/key_ring.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace {

// In the order of their names. A path that does not exist has none.
std::vector<Path> license_files(const Path& place) {
  std::error_code error;
  if (std::filesystem::is_regular_file(place, error)) return {place};
  std::vector<Path> files = entries_of(place);
  std::erase_if(files, [&](const Path& file) {
    return file.extension() != ".license" || !std::filesystem::is_regular_file(file, error);
  });
  std::ranges::sort(files);
  return files;
}

Secret machine_at(const LicensePlace& place) {
  if (place.machine_file.empty()) return Secret(ByteView(place.machine));
  const Secret file = read_file(place.machine_file, kLicenseSizeLimit);
  std::string_view text = without_byte_order_mark(text_of(file));
  return Secret(bytes_of(take_line(text)));
}

}  // namespace

Bytes wrapping_info(std::string_view product, uint64_t release) {
  return join_bytes({bytes_of("clpack/1 pack key"), little_endian(release), bytes_of(product)});
}

std::optional<UnwrappedKey> unwrap_with(const HpkeKey& key, const clpack_wrapped_key& wrapped) {
  if (!std::ranges::equal(key_id(key.public_key()), wrapped.recipient_id)) return std::nullopt;

  // `wrapped` may come from another process, so its product name may lack the NUL.
  const std::string_view product(wrapped.product, std::ranges::find(wrapped.product, '\0'));
  auto pack_key = hpke_open(key, wrapping_info(product, wrapped.release), wrapped.wrapped);
  if (!pack_key) {
    fail(CLPACK_ERROR_DAMAGED, "the pack is damaged: its key does not unwrap (rule K2)");
  }
  return UnwrappedKey{std::move(*pack_key),
                      hkdf_extract(bytes_of("clpack/1 product secret"), {key.raw()})};
}

License KeyRing::add_license(ByteView file, std::string_view machine) {
  License license = read_license(file, issuers_);
  license.require_not_expired();
  license.granted_keys(product_keys_, machine);
  const std::lock_guard lock(*licenses_mutex_);
  licenses_.push_back({license, Secret(bytes_of(machine))});
  return license;
}

const SignerKey* KeyRing::find_signer(const Digest& id) const {
  const auto found = std::ranges::find(signers_, id, key_id);
  return found != signers_.end() ? &*found : nullptr;
}

std::optional<UnwrappedKey> KeyRing::unwrap(const clpack_wrapped_key& wrapped) const {
  for (const HpkeKey& key : product_keys_) {
    if (auto unwrapped = unwrap_with(key, wrapped)) return unwrapped;
  }
  return std::nullopt;
}

std::optional<HpkeKey> KeyRing::licensed_key(std::span<const Digest> recipients, uint64_t release,
                                             std::vector<std::string>* unread) const {
  std::vector<std::string> refusals;
  std::optional<HpkeKey> key;
  // One license that is refused does not stop the next, which may be its renewal.
  const auto take = [&](const License& license, const std::string& name, const auto& machine) {
    const auto granted = std::ranges::find_first_of(license.granted_ids, recipients);
    if (key || granted == license.granted_ids.end()) return;
    try {
      license.require_not_expired();
      const Secret text = license.for_one_machine ? machine() : Secret();
      std::vector<HpkeKey> keys = license.granted_keys(product_keys_, text_of(text));
      license.require_release(release);
      key = std::move(keys[static_cast<size_t>(granted - license.granted_ids.begin())]);
    } catch (const Failure& failure) {
      refusals.push_back(name + failure.what());
    }
  };
  {
    const std::lock_guard lock(*licenses_mutex_);
    for (const HeldLicense& held : licenses_) {
      take(held.license, "", [&] { return Secret(ByteView(held.machine)); });
    }
  }
  for (const LicensePlace& place : license_places_) {
    for (const Path& file : key ? std::vector<Path>() : license_files(place.path)) {
      const std::string name = to_utf8(file) + ": ";
      try {
        take(read_license(read_file(file, kLicenseSizeLimit), issuers_), name,
             [&] { return machine_at(place); });
      } catch (const Failure& failure) {
        if (unread != nullptr) unread->push_back(name + failure.what());
      }
    }
  }
  if (!key && !refusals.empty()) fail(CLPACK_ERROR_LICENSE, join(refusals, "; "));
  return key;
}

std::optional<UnwrappedKey> KeyRing::ask_providers(const clpack_wrapped_key& wrapped) const {
  for (const Provider& provider : providers_) {
    Secret pack_key(kKeySize);
    wipe(pack_key.data(), pack_key.size());
    const clpack_status status = provider(wrapped, pack_key.data());
    if (status == CLPACK_OK) return UnwrappedKey{std::move(pack_key), {}};
    if (status != CLPACK_ERROR_WRONG_KEY) {
      fail(CLPACK_ERROR_KEY_PROVIDER, "the key provider failed with status ",
           static_cast<int>(status));
    }
  }
  return std::nullopt;
}

}  // namespace clpack::sdk
