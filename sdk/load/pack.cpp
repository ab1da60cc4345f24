#include "sdk/load/pack.hpp"

#include "sdk/base/failure.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/format/rules.hpp"
#include "sdk/load/loaded_programs.hpp"

namespace clpack::sdk {
namespace {

SignedPack checked_against(SignedPack pack, const OpenSettings& wanted) {
  const PackLabel& label = pack.header().label;
  if (wanted.product) {
    require(label.product == *wanted.product, "P1",
            concat("the pack is for '", label.product, "', not '", *wanted.product, "'"),
            CLPACK_ERROR_WRONG_PRODUCT);
  }
  require(label.release >= wanted.min_release, "P2",
          concat("the pack is release ", label.release, ", and the product needs ",
                 wanted.min_release, " or later"),
          CLPACK_ERROR_OLD_RELEASE);
  require(wanted.interface_number == 0 || label.interface_number == wanted.interface_number, "P3",
          concat("the pack has interface ", label.interface_number,
                 ", and the product was written for ", wanted.interface_number),
          CLPACK_ERROR_WRONG_INTERFACE);
  return pack;
}

}  // namespace

Pack::Pack(PackSource source, const KeyRing& keys, const OpenSettings& settings)
    : reader_(checked_against(SignedPack(std::move(source), keys), settings), keys),
      allow_driver_caches_(settings.allow_driver_caches),
      allow_tracing_(settings.allow_tracing) {
  if (settings.cache) {
    cache_ = std::make_unique<LocalCache>(*settings.cache, Secret(reader_.product_secret()));
  }
  if (allow_driver_caches_) return;
  try {
    protect_driver_caches();
  } catch (const Failure& failure) {
    // A driver that writes nothing can still load. The others refuse, and say why.
    if (failure.status() != CLPACK_ERROR_DRIVER_CACHE) throw;
  }
}

Pack::~Pack() {
  kernel_programs_.clear();
  release_programs_of(*this);
}

}  // namespace clpack::sdk
