#include "packer/record/kernel_files.hpp"

#include <algorithm>
#include <deque>

#include "packer/support/files.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

constexpr std::array<std::string_view, 9> kKernelEndings = {
    ".cl", ".clh", ".clc", ".clcpp", ".ocl", ".opencl", ".hcl", ".h", ".inc"};
constexpr size_t kShortestFile = 16;
constexpr size_t kMostEntriesSearched = 50'000;
constexpr uintmax_t kMostBytesSearched = 128 << 20;
constexpr size_t kMostStringsKeptApart = 8;  // more are taken for lines, not files
constexpr size_t kLongestParameter = 80;
constexpr std::string_view kAnyBlank = " \t\r\n";

size_t past_blanks(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of(kAnyBlank, at), text.size());
}

std::string_view without_outer_blanks(std::string_view text) {
  text = sdk::without_byte_order_mark(text);
  text.remove_prefix(past_blanks(text, 0));
  return text.substr(0, text.find_last_not_of(kAnyBlank) + 1);
}

std::string first_letters(std::string_view text) {
  std::string letters;
  for (size_t at = past_blanks(text, 0); at < text.size() && letters.size() < kShortestFile;
       at = past_blanks(text, at + 1)) {
    letters += text[at];
  }
  return letters;
}

// How many bytes at the start of `text` are the file, however it is indented there. 0 if none are.
size_t size_of_file_in(std::string_view text, std::string_view file) {
  size_t size = 0;
  for (const char letter : sdk::without_byte_order_mark(file)) {
    if (kAnyBlank.find(letter) != std::string_view::npos) continue;
    size = past_blanks(text, size);
    if (size == text.size() || text[size] != letter) return 0;
    ++size;
  }
  return sdk::fingerprint_of(text.substr(0, size)) == sdk::fingerprint_of(file) ? size : 0;
}

// The line ends between two parts, less those that the files before and after have themselves.
std::string blank_lines_left(std::string_view gap, std::string_view before,
                             std::string_view after) {
  const auto line_ends = [](std::string_view text) { return std::ranges::count(text, '\n'); };
  const auto left = line_ends(gap) -
                    line_ends(before.substr(before.find_last_not_of(kAnyBlank) + 1)) -
                    line_ends(after.substr(0, past_blanks(after, 0)));
  return std::string(static_cast<size_t>(std::max<std::ptrdiff_t>(left, 0)), '\n');
}

// Whether the packer would make the same program of the parts. It ends each one's last line, which
// changes the program if a cut is inside a line.
bool are_same_program(const std::vector<TextPart>& parts, std::string_view text, bool keep_lines) {
  sdk::ProgramTexts files;
  std::string joined;
  for (const TextPart& part : parts) {
    files.add(sdk::NormalText(part.text).as_file());
    joined += part.text;
  }
  return sdk::NormalText(text).match(files.files()) == files.whole() &&
         (!keep_lines || sdk::are_same_layout(sdk::line_layout(joined), sdk::line_layout(text)));
}

// Options are not hidden from whoever can open the pack, so a macro that holds code stays in the
// text.
bool is_parameter(std::string_view define_line) {
  const auto words = sdk::split(without_outer_blanks(define_line).substr(1), kAnyBlank);
  return define_line.size() <= kLongestParameter && !sdk::contains(words.at(1), "(");
}

// How many leading #define lines the application has put in front: those before the first kernel
// file, or else before the last string that starts among them, or else those that look like
// parameters.
size_t count_added_defines(std::string_view text, const sdk::drop_in::LeadingDefines& defines,
                           const std::set<size_t>& string_starts, size_t first_file) {
  std::optional<size_t> at_string;
  size_t parameters = 0;
  for (size_t i = 0; i <= defines.count(); ++i) {
    const size_t start = defines.rest_start(i);
    if (past_blanks(text, start) >= first_file) return i;
    if (i == 0) continue;
    const auto next_string = string_starts.lower_bound(start);
    if (next_string != string_starts.end() && *next_string <= past_blanks(text, start)) {
      at_string = i;
    }
    const size_t line = defines.rest_start(i - 1);
    if (parameters == i - 1 && is_parameter(text.substr(line, start - line))) parameters = i;
  }
  return at_string.value_or(parameters);
}

// An application that joins its files itself may drop these lines, as silx does.
std::string without_includes(std::string_view text) {
  std::string rest;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (!line.starts_with("#include")) rest += line;
    text.remove_prefix(line.size());
  }
  return rest;
}

}  // namespace

void KernelFiles::add(const std::string& file_name, std::string text) {
  names_.insert(file_name);
  const std::string start = first_letters(sdk::without_byte_order_mark(text));
  if (start.size() < kShortestFile || sdk::has_stand_in(text)) return;
  files_.emplace(start, TextPart{std::move(text), file_name});
}

void KernelFiles::add_file(const Path& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error) || !seen_.insert(file).second) return;
  try {
    const std::string text = read_text(file);
    add(file.filename(), text);
    if (std::string rest = without_includes(text); rest.size() != text.size())
      add(file.filename(), std::move(rest));
  } catch (const std::runtime_error&) {
    // The text is recorded all the same, under another name.
  }
}

void KernelFiles::search(const Path& folder) {
  namespace fs = std::filesystem;
  size_t entries = 0;
  uintmax_t bytes = 0;
  for (std::deque<Path> next{folder}; !next.empty(); next.pop_front()) {
    if (!seen_.insert(next.front()).second) continue;
    std::error_code error;
    for (fs::directory_iterator entry(next.front(), error); entry != fs::end(entry);
         entry.increment(error)) {
      if (++entries > kMostEntriesSearched) return;
      const Path& path = entry->path();
      if (path.filename().native().starts_with('.')) continue;
      if (entry->is_directory(error)) {
        if (!entry->is_symlink(error)) next.push_back(path);
      } else if (std::ranges::count(kKernelEndings, path.extension().native()) != 0) {
        const uintmax_t size = entry->file_size(error);
        if (error || size > kMostBytesSearched - bytes) continue;
        bytes += size;
        add_file(path);
      }
    }
  }
}

std::vector<KernelFiles::Match> KernelFiles::find_files(
    std::string_view text, const std::set<size_t>& string_starts) const {
  std::vector<Match> matches;
  for (size_t at = past_blanks(text, 0); at < text.size(); at = past_blanks(text, at)) {
    const TextPart* longest = nullptr;
    size_t size = 0;
    const std::string_view rest = sdk::without_byte_order_mark(text.substr(at));
    const auto [first, last] = files_.equal_range(first_letters(rest));
    for (auto file = first; file != last; ++file) {
      const size_t own = size_of_file_in(rest, file->second.text);
      if (own <= size) continue;
      longest = &file->second;
      size = own;
    }
    if (longest != nullptr) {
      matches.push_back({at, text.size() - rest.size() + size, longest});
      at = matches.back().end;
    } else {
      at = std::min(text.find('\n', at), *string_starts.upper_bound(at));
    }
  }
  return matches;
}

SplitText KernelFiles::split(const Strings& strings, const sdk::drop_in::LeadingDefines& defines,
                             bool keep_lines) const {
  std::string text;
  std::set<size_t> string_starts;
  for (const std::string& one : strings) {
    text += one;
    if (strings.size() <= kMostStringsKeptApart) string_starts.insert(text.size());
  }
  const size_t last_line = text.rfind('\n') + 1;
  if (sdk::is_added_line(std::string_view(text).substr(last_line))) text.resize(last_line);
  string_starts.insert(text.size());
  const std::vector<Match> files = find_files(text, string_starts);

  SplitText split;
  if (!keep_lines) {
    split.defines_taken = count_added_defines(text, defines, string_starts,
                                              files.empty() ? text.size() : files[0].start);
  }
  const size_t start = defines.rest_start(split.defines_taken);
  size_t at = start;
  size_t end_of_code = start;  // of the parts so far
  const auto add_part = [&](const TextPart& part, size_t first, size_t end) {
    const std::string_view own = std::string_view(text).substr(first, end - first);
    const size_t code = first + past_blanks(own, 0);
    const std::string blank_lines =
        blank_lines_left(std::string_view(text).substr(end_of_code, code - end_of_code),
                         split.parts.empty() ? "" : split.parts.back().text, part.text);
    if (keep_lines && !blank_lines.empty()) split.parts.push_back({blank_lines, "blank-lines.cl"});
    split.parts.push_back(part);
    end_of_code = first + own.find_last_not_of(kAnyBlank) + 1;
  };
  const auto add_text_until = [&](size_t end) {
    while (at < end) {
      const size_t stop = std::min(end, *string_starts.upper_bound(at));
      if (past_blanks(text, at) < stop) add_part({text.substr(at, stop - at)}, at, stop);
      at = stop;
    }
  };
  for (const Match& match : files) {
    add_text_until(match.start);
    add_part(*match.file, match.start, match.end);
    at = match.end;
  }
  add_text_until(text.size());

  if (!are_same_program(split.parts, std::string_view(text).substr(start), keep_lines)) {
    split.parts = {{text.substr(start)}};
  }
  return split;
}

}  // namespace clpack::packer
