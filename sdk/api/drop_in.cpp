#include "sdk/api/boundary.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/dropin/as_layer.hpp"
#include "sdk/dropin/dispatch.hpp"
#include "sdk/dropin/packs.hpp"
#include "sdk/platform/product_path.hpp"

namespace sdk = clpack::sdk;

clpack_status clpack_drop_in(clpack_opener open, clpack_hook layer) {
  return clpack_drop_in_named("", open, 0, layer);
}

clpack_status clpack_drop_in_named(const char* name, clpack_opener open, uint32_t flags,
                                   clpack_hook layer) {
  return sdk::guarded([&] {
    const auto open_or_throw = [open = sdk::required(open, "open")] {
      clpack_pack* pack = nullptr;
      const clpack_status status = open(&pack);
      if (status != CLPACK_OK) sdk::fail(status, clpack_error_message());
      return sdk::required(pack, "the opener's pack");
    };
    sdk::drop_in::add_pack(open_or_throw, sdk::required(name, "name"));
    if (layer != nullptr) sdk::drop_in::request_layer(layer);
    if ((flags & CLPACK_OPEN_ALLOW_DRIVER_CACHES) == 0) sdk::protect_driver_caches();
  });
}

clpack_status clpack_drop_in_open(const clpack_pack* pack, clpack_hook layer) {
  return sdk::guarded([&] {
    sdk::drop_in::add_pack([open = sdk::required(pack, "pack")] { return open; });
    if (layer != nullptr) sdk::drop_in::request_layer(layer);
  });
}

clpack_status clpack_open_beside(clpack_opener opener, const char* path, const clpack_keys* keys,
                                 const clpack_open_options* options, clpack_pack** pack) {
  std::string whole;
  const clpack_status status = sdk::guarded([&] {
    sdk::output(pack, "pack");
    whole = sdk::to_utf8(
        sdk::product_path(sdk::required(path, "path"),
                          reinterpret_cast<const void*>(sdk::required(opener, "opener"))));
  });
  return status != CLPACK_OK ? status : clpack_open_file(whole.c_str(), keys, options, pack);
}

const clpack_hook* clpack_drop_in_hooks() { return sdk::drop_in::hook_table(); }

cl_int clpack_drop_in_layer_info(cl_uint name, size_t size, void* value, size_t* needed) {
  return sdk::drop_in::layer_info(name, size, value, needed);
}

cl_int clpack_drop_in_init_layer(cl_uint count, const clpack_hook* next, cl_uint* hook_count,
                                 const clpack_hook** hooks) {
  if (next == nullptr || hook_count == nullptr || hooks == nullptr) return CL_INVALID_VALUE;
  sdk::drop_in::set_next(next, count);
  *hook_count = std::min(count, sdk::drop_in::kHookCount);
  *hooks = sdk::drop_in::hook_table();
  return CL_SUCCESS;
}
