#include "sdk/dropin/source_changes.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/select/checksum.hpp"
#include "sdk/select/header_digests.hpp"
#include "sdk/select/known_texts.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk::drop_in {
namespace {

Digest stored_digest(const schema::Digest& stored) {
  return to_array<sizeof(Digest)>(bytes_of(stored));
}

// The -I folders, then those that a define names, as in `#include QUOTE(FOLDER/common.h)`.
std::vector<Path> named_folders(std::string_view options) {
  const Options parsed = parse_options(options);
  std::vector<Path> folders(parsed.includes.size());
  std::ranges::transform(parsed.includes, folders.begin(), path_from_utf8);
  for (const auto& [name, value] : parsed.defines) {
    if (value.find_first_of("/\\") == std::string::npos) continue;
    const Path path = path_from_utf8(trim(value, "\"<>"));
    std::error_code error;
    folders.push_back(std::filesystem::is_regular_file(path, error) ? path.parent_path() : path);
  }
  return folders;
}

// Finds the files that have the names of a program's headers. The text may be a stand-in, so only
// the pack knows those names, and it has only their hashes. So folders are listed.
class HeaderFinder {
 public:
  HeaderFinder(const schema::Program& program, const SourceUnit& unit) : found_(unit.headers) {
    for (const schema::Include* header : items(program.includes())) {
      file_names_.insert(stored_digest(header->name()));
    }
    for (const auto& given : unit.headers) file_names_.erase(header_name_digest(given.name));
    unseen_ = file_names_;
    for (const schema::Digest* folder : items(program.include_folders())) {
      folder_names_.insert(stored_digest(*folder));
    }
  }

  // The unit's own headers, and the files.
  std::vector<SourceUnit::Header> find(std::string_view options) && {
    if (file_names_.empty()) return std::move(found_);
    for (const Path& folder : named_folders(options)) search(folder);
    if (folder_names_.contains(header_name_digest(""))) search("/");
    if (!unseen_.empty()) search(".");  // where compilers look last, and which may be large
    return std::move(found_);
  }

 private:
  void search(const Path& top) {
    namespace fs = std::filesystem;
    std::error_code error;
    for (std::deque<Path> below{""}; !below.empty(); below.pop_front()) {
      const Path folder = fs::canonical(top / below.front(), error);
      if (error || !searched_.insert(folder).second) continue;
      std::vector<Path> entries = entries_of(folder);
      entries.push_back(folder / "..");
      for (const Path& entry : entries) {
        const Digest digest = header_name_digest(to_utf8(entry));
        if (folder_names_.contains(digest)) below.push_back(below.front() / entry.filename());
        // A file hides those of its name in later -I folders.
        if (file_names_.contains(digest) && fs::is_regular_file(entry, error) &&
            hidden_.insert(below.front() / entry.filename()).second) {
          unseen_.erase(digest);
          found_.push_back(
              {to_utf8(entry), std::string(text_of(read_file(entry, limits::kIndexSize)))});
        }
      }
    }
  }

  std::set<Digest> file_names_;
  std::set<Digest> folder_names_;
  std::set<Digest> unseen_;
  std::set<Path> searched_;
  std::set<Path> hidden_;
  std::vector<SourceUnit::Header> found_;
};

}  // namespace

const Digest& HeaderText::digest_for(const schema::Program& program) {
  const bool is_old = has_checksums(program);
  std::optional<Digest>& digest = is_old ? of_checksum_ : of_fingerprint_;
  if (!digest) digest = header_text_digest(is_old ? checksum_of(text_) : fingerprint_of(text_));
  return *digest;
}

bool HeaderText::is_included_by(const schema::Program& program) {
  const auto& includes = items(program.includes());
  return std::any_of(includes.begin(), includes.end(), [&](const schema::Include* header) {
    return stored_digest(header->text()) == digest_for(program);
  });
}

std::optional<std::string> changed_header(const schema::Program& program, const SourceUnit& unit,
                                          std::string_view options) {
  using Key = std::pair<Digest, Digest>;  // of a name and a text
  std::map<Key, std::string> unpacked;
  for (const auto& [name, text] : HeaderFinder(program, unit).find(options)) {
    unpacked[{header_name_digest(name), HeaderText(text).digest_for(program)}] = name;
  }
  std::set<Key> packed;
  for (const schema::Include* header : items(program.includes())) {
    packed.emplace(stored_digest(header->name()), stored_digest(header->text()));
  }
  std::set<Digest> missing;
  for (const Key& key : packed) {
    if (unpacked.erase(key) == 0) missing.insert(key.first);
  }
  std::set<std::string_view> suspects;  // several, if folders have files of one name
  for (const auto& [key, name] : unpacked) {
    if (missing.contains(key.first)) suspects.insert(name);
  }
  return suspects.empty() ? std::nullopt : std::optional(join(suspects, " or "));
}

bool has_packed_lines(const schema::Program& program, std::span<const SourceUnit> units) {
  const auto& files = items(program.texts());
  const auto& layouts = items(program.line_layouts());
  const auto layout_of = [&](const Fingerprint& stood_for) {
    for (uint32_t i = 0; i < std::min(files.size(), layouts.size()); ++i) {
      if (fingerprint_of(*files[i]) == stood_for) return view(layouts[i]);
    }
    return std::string_view();
  };
  std::string joined;
  for (const flatbuffers::String* layout : layouts) joined += view(layout);
  std::string given;
  for (const SourceUnit& unit : units) given += line_layout(unit.text, layout_of);
  return are_same_layout(line_layout(given), line_layout(joined));
}

}  // namespace clpack::sdk::drop_in
