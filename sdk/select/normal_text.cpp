#include "sdk/select/normal_text.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::sdk {
namespace {

constexpr bool is_space_or_tab(char letter) { return letter == ' ' || letter == '\t'; }

// Appends a line that ends in a backslash, and those that continue it, as one line.
void append_continued_line(std::string_view line, std::string_view& rest, WipedVector<char>& code) {
  const size_t start = code.size();
  bool in_string = false;
  bool hides_quote = false;  // so that counting quotes does not tell where a string ends
  while (line.ends_with('\\')) {
    code.insert(code.end(), line.begin(), line.end() - 1);
    in_string ^= std::ranges::count(line, '"') % 2 != 0;
    hides_quote |= contains(line, "\\\"") || contains(line, "'\"");
    const std::string_view next = take_line(rest);
    line = without_indentation(next);
    const std::string_view indentation = next.substr(0, next.find_first_not_of(" \t"));
    if (in_string || hides_quote) {
      code.insert(code.end(), indentation.begin(), indentation.end());
    } else if (!indentation.empty() && code.size() > start && !is_space_or_tab(code.back())) {
      code.push_back(' ');
    }
  }
  code.insert(code.end(), line.begin(), line.end());
}

}  // namespace

std::string_view without_indentation(std::string_view line) {
  while (!line.empty() && is_space_or_tab(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_space_or_tab(line.back())) line.remove_suffix(1);
  const std::string_view unmarked = without_byte_order_mark(line);
  return unmarked.size() == line.size() ? line : trim(unmarked, " \t");
}

NormalText::NormalText(std::string_view text) {
  code_.reserve(text.size() + 1);
  while (!text.empty()) {
    const std::string_view line = without_indentation(take_line(text));
    if (const auto stood_for = stand_in_on(line)) {
      if (stood_for->size != 0) stand_ins_.push_back({code_.size(), *stood_for});
    } else if (!line.empty() && !is_added_line(line)) {
      const size_t start = code_.size();
      append_continued_line(line, text, code_);
      if (!needs_no_line_end({code_.data() + start, code_.size() - start})) code_.push_back('\n');
    }
  }
}

Fingerprint NormalText::hash(size_t start, size_t end) const {
  if (start == end) return {};
  if (const auto known = hashes_.find({start, end}); known != hashes_.end()) return known->second;
  const Digest digest = sha256(bytes_of(std::string_view(code_.data() + start, end - start)));
  Fingerprint file{1};
  for (size_t i = 0; i < file.sums.size(); ++i) {
    const auto word = from_little_endian<uint32_t>(ByteView(digest).subspan(i * sizeof(uint32_t)));
    file.sums[i] = word % Fingerprint::kModulus;
  }
  return hashes_[{start, end}] = file;
}

Fingerprint NormalText::fingerprint(size_t skip) const {
  Fingerprint whole;
  for (const auto& [offset, stood_for] : stand_ins_) {
    whole = whole.followed_by(hash(skip, offset)).followed_by(stood_for);
    skip = offset;
  }
  return whole.followed_by(hash(skip, code_.size()));
}

// How many files the text has, or 0 if it has others. `is_file` judges the code at an offset.
template <class IsFile>
size_t NormalText::count_files(std::span<const TextFile> files, size_t skip, IsFile is_file) const {
  auto stand_in = stand_ins_.begin();
  size_t count = 0;
  for (size_t at = skip; at < code_.size() || stand_in != stand_ins_.end();) {
    if (count == files.size()) return 0;
    const TextFile& file = files[count++];
    if (file.fingerprint.size == 0) continue;  // it is blank
    const size_t end_of_code = stand_in != stand_ins_.end() ? stand_in->offset : code_.size();
    if (at == end_of_code) {
      if (stand_in++->fingerprint != file.fingerprint) return 0;
    } else {
      if (file.length > end_of_code - at || !is_file(file, at)) return 0;
      at += file.length;
    }
  }
  return count;
}

std::optional<Fingerprint> NormalText::match(std::span<const TextFile> files, size_t skip) const {
  // The lengths rule out nearly all programs, before anything is hashed.
  if (count_files(files, skip, [](const TextFile&, size_t) { return true; }) == 0) {
    return std::nullopt;
  }
  const size_t count = count_files(files, skip, [&](const TextFile& file, size_t at) {
    return hash(at, at + file.length) == file.fingerprint;
  });
  if (count == 0) return std::nullopt;
  Fingerprint matched;
  for (const TextFile& file : files.first(count)) matched = matched.followed_by(file.fingerprint);
  return matched;
}

std::string line_layout(std::string_view text, const FindLayout& layout_of) {
  std::string layout;
  const auto append = [&](std::string_view more) {
    layout += more.substr(layout.ends_with('x') && more.starts_with('x') ? 1 : 0);
  };
  while (!text.empty()) {
    const size_t size = text.size();
    const std::string_view line = take_line(text);
    const bool has_line_end = size - text.size() > line.size();
    // None of a stand-in's three line ends is its file's.
    if (const auto stood_for = stand_in_on(line)) {
      if (layout.ends_with('\n')) layout.pop_back();
      if (layout_of) append(layout_of(*stood_for));
    } else if (!is_added_line(line)) {
      if (!without_indentation(line).empty()) append("x");
      if (has_line_end) layout += '\n';
    }
  }
  return layout;
}

bool are_same_layout(std::string_view first, std::string_view second) {
  return first.substr(0, first.rfind('x') + 1) == second.substr(0, second.rfind('x') + 1);
}

bool mentions_line_number(std::string_view text) {
  return contains(text, "__LINE__") || contains(text, "__builtin_LINE");
}

}  // namespace clpack::sdk
