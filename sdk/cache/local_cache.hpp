// The encrypted cache of fallback builds on the customer's disk.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

class CacheFolder;
struct CacheSlot;

// Safe between threads and processes. The disk is not touched before the first use. Only `store`
// throws over a problem with the cache; to the other functions, the entry is then missing.
class LocalCache {
 public:
  struct Settings {
    std::filesystem::path folder;  // empty: the user's usual one
    uint64_t limit = 0;            // in bytes; 0: 1 GiB
  };

  struct Lookup {
    Secret binary;  // empty on a miss
    // Why an entry was dropped or the cache is off. A plain miss has none.
    std::optional<std::string> problem;
    // Hold it while the driver has the binary. If the process dies meanwhile, later starts know.
    std::shared_ptr<void> crash_guard;
  };

  // Changes one entry, also after the pack has been closed. It holds that entry's key and no other.
  class Rewriter {
   public:
    Rewriter(Settings settings, Secret key, std::filesystem::path file)
        : settings_(std::move(settings)), key_(std::move(key)), file_(std::move(file)) {}

    // `change` is given the entry, or no bytes if it is missing or damaged. Does nothing if it
    // gives no bytes, or they cannot be written.
    void rewrite(const std::function<Secret(ByteView)>& change) const;

   private:
    Settings settings_;
    Secret key_;
    std::filesystem::path file_;
  };

  // Entries are encrypted and named with `product_secret`, their binding and a secret of the
  // user's.
  LocalCache(Settings settings, Secret product_secret);

  // `binding` is a hash of everything that the binary depends on. It is secret too.
  bool contains(const Digest& binding);
  Lookup find(const Digest& binding);
  void drop(const Digest& binding);

  // Reads an entry that no driver has to parse, and so needs no crash guard. Empty on a miss.
  Secret peek(const Digest& binding);

  // Whether the entry's binary has crashed drivers so often that it is not cached for now.
  bool is_blocked(const Digest& binding);

  // Calls `binary` only if the cache can take an entry. Throws Failure if none was stored.
  void store(const Digest& binding, const std::function<Secret()>& binary);

  // The entry need not exist yet. Nothing if the cache is off.
  std::optional<Rewriter> rewriter(const Digest& binding);

 private:
  CacheSlot slot(const CacheFolder& folder, ByteView user_secret, const Digest& binding) const;

  // Runs `work` if the cache has ever been written, and gives what went wrong. It makes no file.
  std::optional<std::string> with_slot(const Digest& binding,
                                       const std::function<void(const CacheSlot&)>& work) const;

  Settings settings_;
  Secret product_secret_;
};

}  // namespace clpack::sdk
