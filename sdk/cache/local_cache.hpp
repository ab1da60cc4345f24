// The encrypted cache of fallback builds on the customer's disk.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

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

    const std::filesystem::path& file() const { return file_; }

    // Empty if there is no such entry, or it is damaged.
    Secret read() const;

    // `change` is given what read gives. Does nothing if it gives no bytes, or they cannot be
    // written.
    void rewrite(const std::function<Secret(ByteView)>& change) const;

   private:
    Settings settings_;
    Secret key_;
    std::filesystem::path file_;
  };

  // Entries are encrypted and named with `product_secret`, their binding and a secret of the
  // user's.
  LocalCache(Settings settings, Secret product_secret);
  ~LocalCache();

  // `binding` is a hash of everything that the binary depends on. It is secret too.
  bool contains(const Digest& binding);
  Lookup find(const Digest& binding);
  void drop(const Digest& binding);

  // Calls `binary` only if the cache can take an entry. Throws Failure if none was stored.
  void store(const Digest& binding, const std::function<Secret()>& binary);

  // The entry need not exist yet. Nothing if the cache is off.
  std::optional<Rewriter> rewriter(const Digest& binding);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clpack::sdk
