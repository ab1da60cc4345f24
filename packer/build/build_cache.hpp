// Payloads that passed the audit in earlier runs. They are not encrypted, so the folder is private.
#pragma once

#include <atomic>

#include "packer/model/toolchain.hpp"

namespace clpack::packer {

struct HashedPayload {
  Payload payload;
  Digest digest{};  // of its bytes
};

// What a task gave. It has no payload if its devices are left out.
struct TaskResult {
  std::vector<HashedPayload> payloads;

  // As in Compiled.
  Strings notes;
  NamesRead read;
  Strings errors;
};

// Any number of threads and processes may share the cache. Only the constructor throws: any later
// fault counts as a miss.
class BuildCache {
 public:
  // An empty `location` is the user's usual one. Throws if no private folder can be had there.
  BuildCache(const Path& location, uint64_t size_limit);
  BuildCache(const BuildCache&) = delete;
  BuildCache& operator=(const BuildCache&) = delete;
  ~BuildCache();  // drops the least recently used files that are past the limit

  // Nothing if there is no such entry, or it is damaged.
  std::optional<TaskResult> find(const Digest& key) const;
  void store(const Digest& key, const TaskResult& result);

  // Call it for each new payload, stored or not. A pack that adds nothing skips the trimming.
  void note_growth() { grew_ = true; }

  Path compressed_folder() const { return root_ / "compressed"; }

 private:
  Path payload_folder() const { return root_ / "payloads"; }

  Path root_;
  uint64_t size_limit_;
  std::atomic<bool> grew_ = false;
};

}  // namespace clpack::packer
