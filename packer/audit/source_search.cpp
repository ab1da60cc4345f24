#include "packer/audit/source_search.hpp"

#include <algorithm>
#include <set>

#include "packer/support/tokens.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {
namespace {

constexpr size_t kSampleSize = 32;
constexpr size_t kSampleSpacing = 8;
constexpr size_t kEnoughSamples = 16;
constexpr uint64_t kSampleHashBase = 0x9e3779b97f4a7c15;
constexpr int kFilterBits = 23;

// Keeps a text's letters. The text may come in pieces.
struct LetterFilter {
  std::string letters;
  bool after_backslash = false;

  void add(std::string_view text) {
    for (const char byte : text) {
      if (byte == '\0') continue;
      const bool is_escape = after_backslash && (byte == 'n' || byte == 'r' || byte == 't');
      after_backslash = byte == '\\';
      if (byte > ' ' && byte <= '~' && byte != '"' && byte != '\'' && !after_backslash &&
          !is_escape) {
        letters += byte;
      }
    }
  }
};

uint64_t with_letter(uint64_t hash, char letter) {
  return (hash + static_cast<uint8_t>(letter)) * kSampleHashBase;
}

uint64_t sample_hash(std::string_view letters) {
  uint64_t hash = 0;
  for (const char letter : letters) hash = with_letter(hash, letter);
  return hash;
}

size_t filter_slot(uint64_t hash) { return hash >> (64 - kFilterBits); }

// The letters on a stand-in's line that come before its digits.
std::string stand_in_mark() {
  const std::string text = sdk::stand_in_for({});
  const size_t digits = text.find(sdk::Fingerprint().to_text());
  const size_t line = text.rfind('\n', digits) + 1;
  LetterFilter filter;
  filter.add(std::string_view(text).substr(line, digits - line));
  return filter.letters;
}

void find_stand_ins(std::string_view letters, std::vector<sdk::Fingerprint>& found) {
  static const std::string mark = stand_in_mark();
  for (size_t at = letters.find(mark); at != std::string_view::npos; at = letters.find(mark, at)) {
    at += mark.size();
    const auto one = sdk::Fingerprint::from_text(letters.substr(at, sdk::Fingerprint::kDigits));
    if (one && std::ranges::find(found, *one) == found.end()) found.push_back(*one);
  }
}

}  // namespace

SourceSearch::SourceSearch() : may_be_sample_(size_t{1} << kFilterBits) {}

// Each sample starts at a token, so that a comment which other files have too, such as a license,
// gives none.
void SourceSearch::add_source(const std::string& name, std::string_view text) {
  for (const bool with_comments : {false, true}) {
    LetterFilter filter;
    std::vector<size_t> starts;
    const char* done = nullptr;
    for (const Token& token : tokenize(text)) {
      if (with_comments && done != nullptr) filter.add({done, token.text.data()});
      if (starts.empty() || filter.letters.size() >= starts.back() + kSampleSpacing) {
        starts.push_back(filter.letters.size());
      }
      filter.add(token.text);
      done = token.text.data() + token.text.size();
    }
    add_form(name, filter.letters, starts);
  }
}

// A source that is shorter than a sample is its own, and is found only as a whole file.
void SourceSearch::add_form(const std::string& name, std::string_view letters,
                            std::span<const size_t> starts) {
  std::set<uint64_t> hashes;
  for (const size_t start : starts) {
    if (start > 0 && start + kSampleSize > letters.size()) break;
    if (!letters.empty()) hashes.insert(sample_hash(letters.substr(start, kSampleSize)));
  }
  for (const uint64_t hash : hashes) {
    samples_.emplace(hash, forms_.size());
    may_be_sample_[filter_slot(hash)] = true;
  }
  forms_.push_back({name, hashes.size()});
}

void SourceSearch::find_samples(std::string_view letters,
                                std::unordered_set<uint64_t>& found) const {
  // What a letter has added to a hash by the time that it leaves the sample.
  static const uint64_t oldest = sample_hash('\1' + std::string(kSampleSize - 1, '\0'));
  uint64_t hash = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    if (i >= kSampleSize) hash -= oldest * static_cast<uint8_t>(letters[i - kSampleSize]);
    hash = with_letter(hash, letters[i]);
    const bool is_whole = i + 1 >= std::min(kSampleSize, letters.size());
    if (is_whole && may_be_sample_[filter_slot(hash)] && samples_.contains(hash))
      found.insert(hash);
  }
}

Findings SourceSearch::search(const Path& file) const {
  constexpr size_t kBlockSize = 1 << 20;
  constexpr size_t kOverlap = 128;  // More letters than a sample or a stand-in's line has.
  const sdk::InputFile input(file);
  Bytes block(static_cast<size_t>(std::min<uint64_t>(input.size(), kBlockSize)));
  LetterFilter filter;
  Findings findings;
  std::unordered_set<uint64_t> found;
  uint64_t done = 0;
  while (true) {
    const size_t size = input.read_at(done, block);
    if (size == 0) break;
    done += size;
    filter.add(sdk::text_of(block).substr(0, size));
    find_samples(filter.letters, found);
    find_stand_ins(filter.letters, findings.stand_ins);
    filter.letters.erase(0, filter.letters.size() - std::min(filter.letters.size(), kOverlap));
  }

  std::map<size_t, size_t> counts;
  for (const uint64_t hash : found) {
    const auto [first, last] = samples_.equal_range(hash);
    for (auto sample = first; sample != last; ++sample) ++counts[sample->second];
  }
  for (const auto& [position, count] : counts) {
    const Form& form = forms_[position];
    if (count < kEnoughSamples && 2 * count < form.sample_count) continue;
    size_t& percent = findings.sources[form.name];
    percent = std::max({percent, 100 * count / form.sample_count, size_t{1}});
  }
  return findings;
}

}  // namespace clpack::packer
