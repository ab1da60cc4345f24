#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "packer/seal/index_writer.hpp"
#include "packer/seal/pack_writer.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/format/compression.hpp"

namespace clpack::packer {
namespace {

constexpr int kRecompressionLevel = 9;

struct Part {
  std::string name;
  sdk::PackReader reader;
};

template <class Work>
auto with_name_in_errors(const std::string& name, Work work) {
  try {
    return work();
  } catch (const sdk::Failure& failure) {
    sdk::fail(failure.status(), name, ": ", failure.what());
  }
}

// These differ between the parts, since each target's branches of the source read other names.
constexpr std::array kNameLists = {&schema::ProgramT::read_names, &schema::ProgramT::folder_names,
                                   &schema::ProgramT::path_names};

void add_names_read(schema::ProgramT& merged, const schema::ProgramT& part) {
  for (const auto list : kNameLists) {
    std::set<uint32_t> hashes((merged.*list).begin(), (merged.*list).end());
    hashes.insert((part.*list).begin(), (part.*list).end());
    (merged.*list).assign(hashes.begin(), hashes.end());
  }
}

// How a part differs from the first, as the end of a sentence.
using Difference = std::optional<std::string>;

Difference label_difference(const sdk::PackLabel& first, const sdk::PackLabel& other) {
  if (other.format != first.format) {
    return fmt::format("it has pack format {}, not {}; pack every part with one version of clpack",
                       other.format, first.format);
  }
  if (other.product != first.product) {
    return fmt::format("it is for the product '{}', not '{}'", other.product, first.product);
  }
  if (other.release != first.release) {
    return fmt::format("it is release {}, not {}", other.release, first.release);
  }
  if (other.interface_number != first.interface_number) {
    return fmt::format("it has interface {}, not {}", other.interface_number,
                       first.interface_number);
  }
  return {};
}

Difference program_difference(const std::vector<ProgramDraft>& first,
                              const std::vector<ProgramDraft>& other) {
  const auto bytes = [](const ProgramDraft& draft) {
    schema::ProgramT description = draft.description;
    for (const auto list : kNameLists) (description.*list).clear();
    return serialized(description);
  };
  const auto [a, b] = std::ranges::mismatch(first, other, {}, bytes, bytes);
  if (a == first.end() && b == other.end()) return {};
  if (a == first.end() || (b != other.end() && b->description.name < a->description.name)) {
    return fmt::format("it alone has the program '{}'", b->description.name);
  }
  if (b == other.end() || b->description.name != a->description.name) {
    return fmt::format("it lacks the program '{}'", a->description.name);
  }
  const auto includes = [](const ProgramDraft& draft) {
    return std::as_bytes(std::span(draft.description.includes));
  };
  return fmt::format(
      "its program '{}' was made from different {}", a->description.name,
      std::ranges::equal(includes(*a), includes(*b)) ? "source or options" : "headers");
}

// Several parts may have an entry for the same devices, such as `spirv`. The first one is kept.
bool is_for_the_same_devices(const EntryDraft& one, const EntryDraft& other) {
  const auto facts = [](const EntryDraft& entry) {
    const schema::TargetT& target = entry.target;
    return std::tie(target.form, target.architecture, target.spirv_version, target.min_driver,
                    target.needs, target.lacks, target.address_bits, entry.constants);
  };
  const auto& a = one.target.identity;
  const auto& b = other.target.identity;
  return facts(one) == facts(other) && (a && b ? *a == *b : a == b);
}

// Adds the part's entries to `merged`. Returns why they cannot be added, or nothing.
Difference add_entries(ProgramDraft& merged, ProgramDraft& part) {
  for (auto& [options, entries] : part.variants) {
    std::vector<EntryDraft>& kept = merged.variants[options];
    const auto earlier = static_cast<std::ptrdiff_t>(kept.size());
    for (EntryDraft& entry : entries) {
      const auto same = std::find_if(kept.begin(), kept.begin() + earlier, [&](const auto& old) {
        return is_for_the_same_devices(old, entry);
      });
      if (same == kept.begin() + earlier) {
        kept.push_back(std::move(entry));
      } else if (serialized(same->settings) != serialized(entry.settings)) {
        return fmt::format(
            "its target '{}' builds program '{}' for the same devices as an earlier part's '{}', "
            "with different options",
            entry.target.name, merged.description.name, same->target.name);
      }
    }
  }
  return {};
}

// Copies the blobs that the new pack needs from the parts. A blob is compressed again only if it
// cannot keep its base.
class BlobCopier {
 public:
  explicit BlobCopier(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      for (uint32_t blob = 1; blob < part.reader.header().blobs.size(); ++blob) {
        sources_.try_emplace(digest_in(part, blob), &part, blob);
      }
    }
  }

  void need(const Digest& digest) {
    if (numbers_.contains(digest)) return;
    const auto [part, blob] = sources_.at(digest);
    const uint32_t old_base = part->reader.header().blobs[blob].base;
    uint32_t base = old_base != 0 ? place({part, old_base}) : 0;
    // The format forbids a base that has a base. That can arise here if the same payload was
    // already copied from another part, in which it had one.
    if (base != 0 && copies_[base - 1].base != 0) base = 0;
    place({part, blob, base});
  }

  const std::vector<Digest>& digests() const { return digests_; }

  void write(PackWriter& writer) const {
    for (const Copy& copy : copies_) {
      const sdk::PackReader& reader = copy.part->reader;
      const sdk::BlobRecord& record = reader.header().blobs[copy.blob];
      const sdk::Secret frame = with_name_in_errors(copy.part->name, [&] {
        // Entries of every part find this payload by its digest, so the digest must be true.
        const sdk::Secret payload = reader.read_payload(copy.blob);
        if (sdk::sha256(payload) != digest_in(*copy.part, copy.blob)) {
          sdk::fail(CLPACK_ERROR_DAMAGED,
                    "a payload does not have the digest that the index gives");
        }
        if (record.base == 0 || copy.base != 0) return reader.read_compressed(copy.blob);
        return sdk::compress(payload, kRecompressionLevel);
      });
      writer.add(frame, record.plain_size, copy.base);
    }
  }

 private:
  struct Copy {
    const Part* part;
    uint32_t blob;
    uint32_t base = 0;  // in the new pack
  };

  static Digest digest_in(const Part& part, uint32_t blob) {
    return sdk::to_array<sizeof(Digest)>(part.reader.index().payload_digest(blob));
  }

  uint32_t place(const Copy& copy) {
    const auto [number, added] = numbers_.try_emplace(digest_in(*copy.part, copy.blob),
                                                      static_cast<uint32_t>(copies_.size() + 1));
    if (added) {
      copies_.push_back(copy);
      digests_.push_back(number->first);
    }
    return number->second;
  }

  std::map<Digest, std::pair<const Part*, uint32_t>> sources_;
  std::map<Digest, uint32_t> numbers_;
  std::vector<Copy> copies_;
  std::vector<Digest> digests_;
};

Contents join_parts(const std::vector<Part>& parts) {
  const Part& first = parts.at(0);
  Contents merged{first.reader.header().label, read_drafts(first.reader.index())};
  for (const Part& part : std::span(parts).subspan(1)) {
    const sdk::PackLabel& label = part.reader.header().label;
    std::vector<ProgramDraft> programs = read_drafts(part.reader.index());
    Difference difference = label_difference(merged.label, label);
    if (!difference) difference = program_difference(merged.programs, programs);
    for (size_t i = 0; !difference && i < programs.size(); ++i) {
      add_names_read(merged.programs[i].description, programs[i].description);
      difference = add_entries(merged.programs[i], programs[i]);
    }
    if (difference) fail("{} does not go with {}: {}", part.name, first.name, *difference);
    merged.label.development = merged.label.development || label.development;
  }
  return merged;
}

}  // namespace

uint64_t merge(const std::vector<Path>& parts, const sdk::KeyRing& keys,
               const Destination& destination) {
  std::vector<Part> opened;
  opened.reserve(parts.size());
  for (const Path& path : parts) {
    sdk::PackSource source(path);
    opened.push_back({path.string(), with_name_in_errors(path.string(), [&] {
                        sdk::SignedPack pack(std::move(source), keys);
                        // Merging drops some blobs unread, and damage in those should show too.
                        if (parts.size() > 1) pack.verify_blobs();
                        return sdk::PackReader(std::move(pack), keys);
                      })});
  }
  const Contents merged = join_parts(opened);
  BlobCopier blobs(opened);
  for (const ProgramDraft& program : merged.programs) {
    for (const auto& variant : program.variants) {
      for (const EntryDraft& entry : variant.second) blobs.need(entry.payload.digest);
    }
  }
  PackWriter writer(merged.label, destination, write_index(merged.programs, blobs.digests()),
                    blobs.digests().size());
  blobs.write(writer);
  return writer.finish();
}

}  // namespace clpack::packer
