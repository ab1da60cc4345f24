#include "sdk/cache/local_cache.hpp"

#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/cache/cache_folder.hpp"
#include "sdk/cache/crash_record.hpp"
#include "sdk/cache/entry.hpp"

namespace clpack::sdk {
namespace {

constexpr uint64_t kDefaultCacheLimit = uint64_t{1} << 30;
constexpr std::string_view kBlocked =
    "processes died twice in a row while loading its cached binary, so it is not cached for now";

// Where one binding's entry is, and its key.
struct CacheSlot {
  Secret key;
  Path file;
  CrashRecord crashes;
};

// What went wrong in `work`, or nothing. Only running out of memory gets through.
template <class Work>
std::optional<std::string> problem_in(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Failure& failure) {
    if (failure.status() == CLPACK_ERROR_OUT_OF_MEMORY) throw;
    return failure.what();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::optional<CacheEntry> read_entry(ByteView key, const Path& file) {
  return open_cache_entry(key, read_private_file(file, limits::kPayloadSize + kCacheEntryOverhead));
}

CacheEntry read_or_drop(const CacheSlot& slot) {
  std::optional<CacheEntry> entry;
  const auto problem = problem_in([&] { entry = read_entry(slot.key, slot.file); });
  if (entry) return std::move(*entry);
  remove_quietly(slot.file);
  fail(CLPACK_ERROR_IO,
       "the entry was dropped: ", problem.value_or("it is damaged, or is another's"));
}

void drop_if_it_crashed(const CacheSlot& slot, const std::string& write_id) {
  if (!slot.crashes.collect_crashes(write_id)) return;
  // Of several processes that find the same crash, only one removes the entry.
  if (remove_quietly(slot.file)) slot.crashes.count_crash();
  fail(CLPACK_ERROR_IO, "the entry was dropped: a process died while the driver was loading it");
}

void write_entry(const CacheFolder& folder, uint64_t limit, ByteView key, const Path& path,
                 const std::function<Secret()>& binary) {
  OutputFile file(path, OutputFile::Access::kOwner);
  file.write_at(0, bytes_of("?"));  // a full disk shows now, before the driver is put to work

  const Bytes sealed = seal_cache_entry(key, binary());
  const uint64_t size = sealed.size() - kCacheEntryOverhead;
  if (size == 0) fail(CLPACK_ERROR_IO, "the driver gave no binary");
  if (size > limits::kPayloadSize) fail(CLPACK_ERROR_LIMIT, "the binary is too large to cache");
  file.write_at(0, sealed);
  const FileLock::Held room = folder.make_room(sealed.size(), limit);
  file.commit(OutputFile::Existing::kReplace, OutputFile::Flush::kNo);
  CacheFolder::mark_used(path);  // by the same clock as a hit
}

}  // namespace

struct LocalCache::State {
  Settings settings;
  Secret product_secret;

  CacheSlot slot(const CacheFolder& folder, ByteView user_secret, const Digest& binding) const {
    Secret key = cache_entry_key(user_secret, product_secret, binding);
    const std::string name = cache_entry_name(key);
    return {std::move(key), folder.entry(name), CrashRecord(folder.crash_records(), name)};
  }

  // Nothing if the cache has never been written. It makes no file.
  std::optional<CacheSlot> existing_slot(const Digest& binding) const {
    const CacheFolder folder(settings.folder);
    const Secret user_secret = folder.user_secret();
    if (user_secret.empty()) return std::nullopt;
    return slot(folder, user_secret, binding);
  }
};

LocalCache::LocalCache(Settings settings, Secret product_secret)
    : state_(std::make_unique<State>(State{std::move(settings), std::move(product_secret)})) {
  Settings& own = state_->settings;
  if (own.limit == 0) own.limit = kDefaultCacheLimit;
  if (own.folder.empty()) return;
  // The host may change its working folder later.
  std::error_code error;
  Path absolute = std::filesystem::absolute(own.folder, error);
  if (!error) own.folder = std::move(absolute);
}

LocalCache::~LocalCache() = default;

bool LocalCache::contains(const Digest& binding) {
  bool stored = false;
  problem_in([&] {
    const auto slot = state_->existing_slot(binding);
    stored = slot && is_there(slot->file);
  });
  return stored;
}

LocalCache::Lookup LocalCache::find(const Digest& binding) {
  Lookup lookup;
  lookup.problem = problem_in([&] {
    const auto slot = state_->existing_slot(binding);
    if (!slot) return;
    if (!is_there(slot->file)) {
      if (slot->crashes.is_blocked()) fail(CLPACK_ERROR_IO, kBlocked);
      return;
    }
    CacheEntry entry = read_or_drop(*slot);
    drop_if_it_crashed(*slot, entry.write_id);
    // Where no marker can be written the entry goes unused: a crash would repeat at every start.
    lookup.crash_guard = slot->crashes.guard(entry.write_id);
    CacheFolder::mark_used(slot->file);
    lookup.binary = std::move(entry.binary);
  });
  return lookup;
}

void LocalCache::drop(const Digest& binding) {
  problem_in([&] {
    if (const auto slot = state_->existing_slot(binding)) remove_quietly(slot->file);
  });
}

void LocalCache::store(const Digest& binding, const std::function<Secret()>& binary) {
  const CacheFolder folder(state_->settings.folder);
  const CacheSlot slot = state_->slot(folder, folder.prepare(), binding);
  if (slot.crashes.is_blocked()) fail(CLPACK_ERROR_IO, kBlocked);
  write_entry(folder, state_->settings.limit, slot.key, slot.file, binary);
}

std::optional<LocalCache::Rewriter> LocalCache::rewriter(const Digest& binding) {
  std::optional<Rewriter> rewriter;
  problem_in([&] {
    const CacheFolder folder(state_->settings.folder);
    CacheSlot slot = state_->slot(folder, folder.prepare(), binding);
    rewriter.emplace(state_->settings, std::move(slot.key), std::move(slot.file));
  });
  return rewriter;
}

Secret LocalCache::Rewriter::read() const {
  std::optional<CacheEntry> entry;
  if (is_there(file_)) problem_in([&] { entry = read_entry(key_, file_); });
  if (!entry) return {};
  CacheFolder::mark_used(file_);
  return std::move(entry->binary);
}

void LocalCache::Rewriter::rewrite(const std::function<Secret(ByteView)>& change) const {
  problem_in([&] {
    const CacheFolder folder(settings_.folder);
    write_entry(folder, settings_.limit, key_, file_, [&] { return change(read()); });
  });
}

}  // namespace clpack::sdk
