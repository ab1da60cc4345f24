#pragma once

#include <optional>

#include "sdk/cache/local_cache.hpp"
#include "sdk/format/pack_reader.hpp"
#include "sdk/load/kernel_programs.hpp"

namespace clpack::sdk {

struct OpenSettings {
  std::optional<std::string> product;
  uint64_t min_release = 0;
  uint32_t interface_number = 0;  // 0 accepts all
  bool allow_driver_caches = false;
  bool allow_tracing = false;
  std::optional<LocalCache::Settings> cache;
};

// A pack as a product has it open. Any number of threads may use it.
class Pack {
 public:
  Pack(PackSource source, const KeyRing& keys, const OpenSettings& settings);
  ~Pack();

  const PackReader& reader() const { return reader_; }
  const Index& index() const { return reader_.index(); }
  LocalCache* cache() const { return cache_.get(); }  // null if it is off
  bool allows_driver_caches() const { return allow_driver_caches_; }
  bool allows_tracing() const { return allow_tracing_; }
  KernelProgramStore& kernel_programs() const { return kernel_programs_; }

 private:
  PackReader reader_;
  std::unique_ptr<LocalCache> cache_;
  bool allow_driver_caches_;
  bool allow_tracing_;
  mutable KernelProgramStore kernel_programs_;
};

}  // namespace clpack::sdk
