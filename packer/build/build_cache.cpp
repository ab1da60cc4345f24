#include "packer/build/build_cache.hpp"

#include <algorithm>

#include "cache_record_generated.h"
#include "sdk/base/failure.hpp"
#include "sdk/cache/cache_folder.hpp"
#include "sdk/crypto/primitives.hpp"

// An entry's file has a hash of its key and record, the record's size, the record, and the
// payloads.
namespace clpack::packer {
namespace {

constexpr size_t kRecordStart = sizeof(Digest) + sizeof(uint32_t);

// The hash covers the key, so that a file which was renamed to another key is refused too.
Digest record_check(const Digest& key, ByteView record) {
  return sdk::FieldHash("clpack build cache").add(key).add(record).finish();
}

Bytes read_entry_part(const sdk::InputFile& file, uint64_t& offset, size_t size) {
  Bytes bytes(offset + size <= file.size() ? size : 0);
  if (file.read_at(offset, bytes) != size) sdk::fail(CLPACK_ERROR_DAMAGED, "it is cut short");
  offset += size;
  return bytes;
}

std::optional<TaskResult> read_cache_entry(const Path& path, const Digest& key) {
  const sdk::InputFile file(path);
  uint64_t offset = 0;
  const Bytes check = read_entry_part(file, offset, sizeof(Digest));
  const auto size =
      sdk::from_little_endian<uint32_t>(read_entry_part(file, offset, sizeof(uint32_t)));
  const Bytes record = read_entry_part(file, offset, size);
  if (!std::ranges::equal(check, record_check(key, record))) return {};

  const auto unpacked = schema::UnPackCacheRecord(record.data());
  TaskResult found{{}, unpacked->notes, {}, unpacked->errors};
  found.read.names.insert(unpacked->names_read.begin(), unpacked->names_read.end());
  for (const auto& one : unpacked->locators) found.read.locators.emplace(one->name, one->value);
  for (const auto& cached : unpacked->payloads) {
    Bytes bytes = read_entry_part(file, offset, cached->size);
    const Digest digest = sdk::sha256(bytes);
    if (!std::ranges::equal(digest, cached->digest)) return {};
    found.payloads.push_back(
        {{std::move(bytes), std::move(*cached->target), std::move(*cached->kernels),
          std::move(cached->replay), std::move(cached->patches)},
         digest});
  }
  return found;
}

flatbuffers::DetachedBuffer make_cache_record(const TaskResult& result) {
  schema::CacheRecordT record;
  record.notes = result.notes;
  record.errors = result.errors;
  record.names_read.assign(result.read.names.begin(), result.read.names.end());
  for (const auto& locator : result.read.locators) {
    auto& cached = *record.locators.emplace_back(std::make_unique<schema::DefineT>());
    std::tie(cached.name, cached.value) = locator;
  }
  for (const auto& [payload, digest] : result.payloads) {
    auto& cached = *record.payloads.emplace_back(std::make_unique<schema::CachedPayloadT>());
    cached.target = std::make_unique<schema::TargetT>(payload.target);
    cached.kernels = std::make_unique<schema::KernelSetT>(payload.kernels);
    cached.replay = payload.replay;
    cached.patches = payload.patches;
    cached.size = static_cast<uint32_t>(payload.bytes.size());
    cached.digest.assign(digest.begin(), digest.end());
  }
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(schema::CacheRecord::Pack(builder, &record));
  return builder.Release();
}

}  // namespace

BuildCache::BuildCache(const Path& location, uint64_t size_limit) : size_limit_(size_limit) {
  const Path place = location.empty() ? sdk::user_cache_folder() : location;
  if (place.empty()) fail("the user has no home folder");
  // A folder of our own, so that trimming can touch no file of the user's.
  root_ = place / "clpack-build";
  auto problem = sdk::location_problem(place);
  if (!problem) {
    sdk::make_private_folders(root_);
    problem = sdk::private_folder_problem(root_);
  }
  if (problem) throw Error(*problem);
  sdk::make_private_folders(payload_folder());
  sdk::make_private_folders(compressed_folder());
}

BuildCache::~BuildCache() {
  if (!grew_) return;
  try {
    std::vector<Path> files = sdk::entries_of(payload_folder());
    std::ranges::move(sdk::entries_of(compressed_folder()), std::back_inserter(files));
    sdk::drop_least_used(std::move(files), size_limit_);
  } catch (const std::exception&) {
    // The next pack that stores anything trims it.
  }
}

std::optional<TaskResult> BuildCache::find(const Digest& key) const {
  const Path path = payload_folder() / sdk::to_hex(key);
  try {
    std::optional<TaskResult> found = read_cache_entry(path, key);
    sdk::CacheFolder::mark_used(path);
    return found;
  } catch (const sdk::Failure&) {
    return {};
  }
}

void BuildCache::store(const Digest& key, const TaskResult& result) {
  const flatbuffers::DetachedBuffer buffer = make_cache_record(result);
  const ByteView record(buffer.data(), buffer.size());
  try {
    sdk::OutputFile file(payload_folder() / sdk::to_hex(key), sdk::OutputFile::Access::kOwner);
    file.write_at(0, record_check(key, record));
    file.write_at(sizeof(Digest), sdk::little_endian(static_cast<uint32_t>(record.size())));
    file.write_at(kRecordStart, record);
    uint64_t offset = kRecordStart + record.size();
    for (const HashedPayload& hashed : result.payloads) {
      file.write_at(offset, hashed.payload.bytes);
      offset += hashed.payload.bytes.size();
    }
    file.commit(sdk::OutputFile::Existing::kReplace, sdk::OutputFile::Flush::kNo);
  } catch (const sdk::Failure&) {
    // A full disk costs a compilation next time, and no more.
  }
}

}  // namespace clpack::packer
