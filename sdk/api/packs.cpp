#include "sdk/api/boundary.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/load/support_log.hpp"

namespace sdk = clpack::sdk;

namespace {

sdk::OpenSettings open_settings(const clpack_open_options* given) {
  const clpack_open_options options = sdk::read_options(
      given, CLPACK_OPEN_ALLOW_DRIVER_CACHES | CLPACK_OPEN_NO_CACHE | CLPACK_OPEN_ALLOW_TRACING);
  sdk::OpenSettings settings;
  if (options.product != nullptr) settings.product = options.product;
  settings.min_release = options.min_release;
  settings.interface_number = options.interface_number;
  settings.allow_driver_caches = (options.flags & CLPACK_OPEN_ALLOW_DRIVER_CACHES) != 0;
  settings.allow_tracing = (options.flags & CLPACK_OPEN_ALLOW_TRACING) != 0;
  if ((options.flags & CLPACK_OPEN_NO_CACHE) == 0) {
    const char* folder = options.cache_folder != nullptr ? options.cache_folder : "";
    settings.cache = sdk::LocalCache::Settings{sdk::path_from_utf8(folder), options.cache_limit};
  }
  return settings;
}

template <class MakeSource>
clpack_status open_pack(const clpack_keys* keys, const clpack_open_options* options,
                        clpack_pack** pack, MakeSource source) {
  return sdk::guarded([&] {
    clpack_pack*& opened = sdk::output(pack, "pack");
    const sdk::KeyRing& ring = *sdk::required(keys, "keys");
    const sdk::OpenSettings settings = open_settings(options);
    try {
      opened = new clpack_pack(source(), ring, settings);
    } catch (const sdk::Failure& failure) {
      sdk::write_log({failure.status(), sdk::concat("a pack does not open: ", failure.what())});
      throw;
    }
  });
}

void try_keys(sdk::PackSource source, const sdk::KeyRing& keys) {
  const sdk::PackReader reader(sdk::SignedPack(std::move(source), keys), keys);
}

const clpack::schema::Program* program_at(const clpack_pack* pack, size_t program) {
  return pack != nullptr ? sdk::table_at(pack->index().programs(), program) : nullptr;
}

const auto& variants_of(const clpack_pack* pack, size_t program) {
  const auto* found = program_at(pack, program);
  return sdk::items(found != nullptr ? found->variants() : nullptr);
}

}  // namespace

clpack_status clpack_protect_driver_caches() { return sdk::guarded(sdk::protect_driver_caches); }

clpack_status clpack_open_file(const char* path, const clpack_keys* keys,
                               const clpack_open_options* options, clpack_pack** pack) {
  return open_pack(keys, options, pack, [&] {
    return sdk::PackSource(sdk::path_from_utf8(sdk::required(path, "path")));
  });
}

clpack_status clpack_open_memory(const void* data, size_t size, const clpack_keys* keys,
                                 const clpack_open_options* options, clpack_pack** pack) {
  return open_pack(keys, options, pack,
                   [&] { return sdk::PackSource(sdk::input_bytes(data, size)); });
}

clpack_status clpack_can_open_file(const char* path, const clpack_keys* keys) {
  return sdk::guarded([&] {
    const sdk::KeyRing& ring = *sdk::required(keys, "keys");
    try_keys(sdk::PackSource(sdk::path_from_utf8(sdk::required(path, "path"))), ring);
  });
}

clpack_status clpack_can_open_memory(const void* data, size_t size, const clpack_keys* keys) {
  return sdk::guarded([&] {
    try_keys(sdk::PackSource(sdk::input_bytes(data, size)), *sdk::required(keys, "keys"));
  });
}

void clpack_close(clpack_pack* pack) { delete pack; }

const char* clpack_product(const clpack_pack* pack) {
  return pack != nullptr ? pack->reader().header().label.product.c_str() : nullptr;
}

uint64_t clpack_release(const clpack_pack* pack) {
  return pack != nullptr ? pack->reader().header().label.release : 0;
}

size_t clpack_program_count(const clpack_pack* pack) {
  return pack != nullptr ? pack->index().programs().size() : 0;
}

const char* clpack_program_name(const clpack_pack* pack, size_t program) {
  const auto* found = program_at(pack, program);
  return found != nullptr ? found->name()->c_str() : nullptr;
}

size_t clpack_variant_count(const clpack_pack* pack, size_t program) {
  return variants_of(pack, program).size();
}

const char* clpack_variant_options(const clpack_pack* pack, size_t program, size_t variant) {
  const auto* found = sdk::table_at(variants_of(pack, program), variant);
  return found != nullptr ? sdk::loading_options(*found) : nullptr;
}
