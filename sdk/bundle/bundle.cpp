// The library of `clpack bundle`: the drop-in, with the packs and keys that the packer wrote in.
#include "sdk/base/failure.hpp"
#include "sdk/bundle/contents.hpp"
#include "sdk/bundle/forwarding.hpp"
#include "sdk/crypto/embedded_keys.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/dropin/dispatch.hpp"
#include "sdk/dropin/packs.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/product_path.hpp"

namespace clpack::sdk::bundle {
namespace {

constinit ReservedRoom room;

// The contents in the clear, which are wiped with this object.
class Unmasked {
 public:
  Unmasked() {
    // The pointer is volatile, or the optimizer would use the zeros that the compiler saw.
    const ReservedRoom* const volatile filled = &room;
    std::ranges::transform(filled->mask, filled->masked, bytes_.begin(), std::bit_xor());
    flatbuffers::Verifier verifier(bytes_.data(), bytes_.size());
    if (!schema::VerifyBundleContentsBuffer(verifier)) {
      fail(CLPACK_ERROR_DAMAGED, "this library was not written by `clpack bundle`");
    }
  }

  const schema::BundleContents* operator->() const {
    return schema::GetBundleContents(bytes_.data());
  }

 private:
  Secret bytes_{kContentsSize};
};

KeyRing bundled_keys(const Unmasked& contents) {
  KeyRing keys;
  add_embedded_keys(keys, {contents->keys()->data(), contents->keys()->size()}, &room);
  return keys;
}

const Pack* open_bundled_pack(uint32_t position) {
  const Unmasked contents;
  const schema::BundledPack& pack = *contents->packs()->Get(position);
  OpenSettings settings;
  settings.product = pack.product()->str();
  settings.min_release = pack.min_release();
  settings.interface_number = pack.interface_number();
  settings.allow_driver_caches = contents->allow_driver_caches();
  settings.cache.emplace();
  return new Pack(PackSource(product_path(view(pack.file()), &room)), bundled_keys(contents),
                  settings);
}

void protect_drivers() noexcept try {
  stay_loaded();
  if (!Unmasked()->allow_driver_caches()) protect_driver_caches();
} catch (...) {  // NOLINT(bugprone-empty-catch): a load that needs it fails, and says why.
}

// A driver may start before the first OpenCL call, as NVIDIA's does for CUDA. On Windows, too
// little is allowed while a DLL is being loaded.
#ifndef _WIN32
[[gnu::constructor]] void protect_drivers_when_loaded() { protect_drivers(); }
#endif

}  // namespace

DispatchTable start_hooks(DispatchTable /*loader*/) {
  protect_drivers();
  const Unmasked contents;
  for (uint32_t i = 0; i < contents->packs()->size(); ++i) {
    drop_in::add_pack([i] { return open_bundled_pack(i); },
                      contents->packs()->Get(i)->file()->str());
  }
  return {drop_in::hook_table(), drop_in::kHookCount};
}

}  // namespace clpack::sdk::bundle
