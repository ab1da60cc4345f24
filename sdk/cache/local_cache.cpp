#include "sdk/cache/local_cache.hpp"

#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/cache/cache_folder.hpp"
#include "sdk/cache/crash_record.hpp"
#include "sdk/cache/entry.hpp"

namespace clpack::sdk {

// Where one binding's entry is, and its key.
struct CacheSlot {
  Secret key;
  Path file;
  CrashRecord crashes;
};

namespace {

constexpr uint64_t kDefaultCacheLimit = uint64_t{1} << 30;
constexpr std::string_view kBlocked =
    "processes died twice in a row while loading its cached binary, so it is not cached for now";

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

Secret read_if_whole(ByteView key, const Path& file) {
  std::optional<CacheEntry> entry;
  if (is_there(file)) problem_in([&] { entry = read_entry(key, file); });
  if (!entry) return {};
  CacheFolder::mark_used(file);
  return std::move(entry->binary);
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

LocalCache::LocalCache(Settings settings, Secret product_secret)
    : settings_(std::move(settings)), product_secret_(std::move(product_secret)) {
  if (settings_.limit == 0) settings_.limit = kDefaultCacheLimit;
  if (settings_.folder.empty()) return;
  // The host may change its working folder later.
  std::error_code error;
  Path absolute = std::filesystem::absolute(settings_.folder, error);
  if (!error) settings_.folder = std::move(absolute);
}

CacheSlot LocalCache::slot(const CacheFolder& folder, ByteView user_secret,
                           const Digest& binding) const {
  Secret key = cache_entry_key(user_secret, product_secret_, binding);
  const std::string name = cache_entry_name(key);
  return {std::move(key), folder.entry(name), CrashRecord(folder.crash_records(), name)};
}

std::optional<std::string> LocalCache::with_slot(
    const Digest& binding, const std::function<void(const CacheSlot&)>& work) const {
  return problem_in([&] {
    const CacheFolder folder(settings_.folder);
    const Secret user_secret = folder.user_secret();
    if (!user_secret.empty()) work(slot(folder, user_secret, binding));
  });
}

bool LocalCache::contains(const Digest& binding) {
  bool stored = false;
  with_slot(binding, [&](const CacheSlot& slot) { stored = is_there(slot.file); });
  return stored;
}

LocalCache::Lookup LocalCache::find(const Digest& binding) {
  Lookup lookup;
  lookup.problem = with_slot(binding, [&](const CacheSlot& slot) {
    if (!is_there(slot.file)) {
      if (slot.crashes.is_blocked()) fail(CLPACK_ERROR_IO, kBlocked);
      return;
    }
    CacheEntry entry = read_or_drop(slot);
    drop_if_it_crashed(slot, entry.write_id);
    // Where no marker can be written the entry goes unused: a crash would repeat at every start.
    lookup.crash_guard = slot.crashes.guard(entry.write_id);
    CacheFolder::mark_used(slot.file);
    lookup.binary = std::move(entry.binary);
  });
  return lookup;
}

void LocalCache::drop(const Digest& binding) {
  with_slot(binding, [](const CacheSlot& slot) { remove_quietly(slot.file); });
}

Secret LocalCache::peek(const Digest& binding) {
  Secret bytes;
  with_slot(binding, [&](const CacheSlot& slot) { bytes = read_if_whole(slot.key, slot.file); });
  return bytes;
}

bool LocalCache::is_blocked(const Digest& binding) {
  bool blocked = false;
  with_slot(binding, [&](const CacheSlot& slot) { blocked = slot.crashes.is_blocked(); });
  return blocked;
}

void LocalCache::store(const Digest& binding, const std::function<Secret()>& binary) {
  const CacheFolder folder(settings_.folder);
  const CacheSlot place = slot(folder, folder.prepare(), binding);
  if (place.crashes.is_blocked()) fail(CLPACK_ERROR_IO, kBlocked);
  write_entry(folder, settings_.limit, place.key, place.file, binary);
}

std::optional<LocalCache::Rewriter> LocalCache::rewriter(const Digest& binding) {
  std::optional<Rewriter> rewriter;
  problem_in([&] {
    const CacheFolder folder(settings_.folder);
    CacheSlot place = slot(folder, folder.prepare(), binding);
    rewriter.emplace(settings_, std::move(place.key), std::move(place.file));
  });
  return rewriter;
}

void LocalCache::Rewriter::rewrite(const std::function<Secret(ByteView)>& change) const {
  problem_in([&] {
    const CacheFolder folder(settings_.folder);
    write_entry(folder, settings_.limit, key_, file_,
                [&] { return change(read_if_whole(key_, file_)); });
  });
}

}  // namespace clpack::sdk
