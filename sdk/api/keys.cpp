#include "sdk/api/boundary.hpp"
#include "sdk/crypto/embedded_keys.hpp"

namespace sdk = clpack::sdk;

namespace {

sdk::Secret key_from_file(sdk::KeyKind kind, const char* path) {
  return sdk::read_key(kind, sdk::path_from_utf8(sdk::required(path, "path")));
}

template <class Read>
clpack_status add_license(clpack_keys* keys, Read read, const char* machine,
                          clpack_license_terms* terms) {
  return sdk::guarded([&] {
    clpack_license_terms unwanted{};
    clpack_license_terms& given = terms != nullptr ? * terms = {} : unwanted;
    const sdk::License license =
        sdk::required(keys, "keys")->add_license(read(), machine != nullptr ? machine : "");
    given.last_release = license.last_release;
    license.customer.copy(given.customer, sizeof given.customer - 1);
    if (license.last_day == 0) return;
    sdk::day_text(license.last_day).copy(given.last_day, sizeof given.last_day - 1);
  });
}

}  // namespace

clpack_status clpack_keys_create(clpack_keys** keys) {
  return sdk::guarded([&] {
    clpack_keys*& created = sdk::output(keys, "keys");
    created = new clpack_keys();
  });
}

void clpack_keys_destroy(clpack_keys* keys) { delete keys; }

clpack_status clpack_keys_add_signer(clpack_keys* keys, const void* data, size_t size) {
  return sdk::guarded([&] {
    sdk::required(keys, "keys")
        ->add_signer(sdk::parse_key(sdk::KeyKind::kSigner, sdk::input_bytes(data, size)));
  });
}

clpack_status clpack_keys_add_signer_file(clpack_keys* keys, const char* path) {
  return sdk::guarded(
      [&] { sdk::required(keys, "keys")->add_signer(key_from_file(sdk::KeyKind::kSigner, path)); });
}

clpack_status clpack_keys_add_product_key(clpack_keys* keys, const void* data, size_t size) {
  return sdk::guarded([&] {
    sdk::required(keys, "keys")
        ->add_product_key(sdk::parse_key(sdk::KeyKind::kProductKey, sdk::input_bytes(data, size)));
  });
}

clpack_status clpack_keys_add_product_key_file(clpack_keys* keys, const char* path) {
  return sdk::guarded([&] {
    sdk::required(keys, "keys")->add_product_key(key_from_file(sdk::KeyKind::kProductKey, path));
  });
}

clpack_status clpack_keys_add_embedded(clpack_keys* keys, const void* data, size_t size) {
  return sdk::guarded([&] {
    sdk::add_embedded_keys(*sdk::required(keys, "keys"), sdk::input_bytes(data, size), data);
  });
}

clpack_status clpack_keys_add_issuer(clpack_keys* keys, const void* data, size_t size) {
  return sdk::guarded([&] {
    sdk::required(keys, "keys")
        ->add_issuer(sdk::parse_key(sdk::KeyKind::kSigner, sdk::input_bytes(data, size)));
  });
}

clpack_status clpack_keys_add_issuer_file(clpack_keys* keys, const char* path) {
  return sdk::guarded(
      [&] { sdk::required(keys, "keys")->add_issuer(key_from_file(sdk::KeyKind::kSigner, path)); });
}

clpack_status clpack_keys_add_license(clpack_keys* keys, const void* data, size_t size,
                                      const char* machine, clpack_license_terms* terms) {
  return add_license(keys, [&] { return sdk::input_bytes(data, size); }, machine, terms);
}

clpack_status clpack_keys_add_license_file(clpack_keys* keys, const char* path, const char* machine,
                                           clpack_license_terms* terms) {
  const auto read = [&] {
    return sdk::read_file(sdk::path_from_utf8(sdk::required(path, "path")), sdk::kLicenseSizeLimit);
  };
  return add_license(keys, read, machine, terms);
}

clpack_status clpack_keys_watch_licenses(clpack_keys* keys, const char* path, const char* machine) {
  return sdk::guarded([&] {
    sdk::required(keys, "keys")
        ->watch_licenses({absolute(sdk::path_from_utf8(sdk::required(path, "path"))),
                          sdk::Secret(sdk::bytes_of(machine != nullptr ? machine : ""))});
  });
}

clpack_status clpack_keys_add_provider(clpack_keys* keys, clpack_key_provider provider,
                                       void* user) {
  return sdk::guarded([&] {
    sdk::required(provider, "provider");
    sdk::required(keys, "keys")
        ->add_provider([provider, user](const clpack_wrapped_key& wrapped, uint8_t* pack_key) {
          return provider(user, &wrapped, pack_key);
        });
  });
}

clpack_status clpack_keys_unwrap(const clpack_keys* keys, const clpack_wrapped_key* wrapped,
                                 uint8_t pack_key[CLPACK_PACK_KEY_SIZE]) {
  return sdk::guarded([&] {
    sdk::required(pack_key, "pack_key");
    const auto key = sdk::required(keys, "keys")->unwrap(*sdk::required(wrapped, "wrapped"));
    if (!key) sdk::fail(CLPACK_ERROR_WRONG_KEY, "the key is wrapped for another product key");
    std::ranges::copy(key->pack_key, pack_key);
  });
}
