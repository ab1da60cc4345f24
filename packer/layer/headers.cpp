#include "packer/layer/headers.hpp"

#include <algorithm>

#include "packer/plan/include_scan.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/select/options.hpp"

namespace clpack::layer {
namespace {

constexpr std::string_view kQuotes = "\"<>";

std::string generic_text(const sdk::Path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

struct FoundHeader {
  sdk::Path name;
  sdk::Path path;  // empty if it is no file
  std::string text;
};

std::optional<FoundHeader> read_header(const sdk::Path& name, const sdk::Path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return FoundHeader{name.lexically_normal(), path,
                     std::string(sdk::text_of(sdk::read_file(path, sdk::limits::kIndexSize)))};
}

// In a compiler's order: beside the file that includes it, the call's own headers, then -I.
std::optional<FoundHeader> find_header(const std::string& name, const FoundHeader& from,
                                       const std::vector<Header>& given,
                                       const std::vector<std::string>& folders) {
  const sdk::Path beside = (from.name.parent_path() / name).lexically_normal();
  if (!from.path.empty()) {
    if (auto found = read_header(beside, from.path.parent_path() / name)) return found;
  }
  for (const sdk::Path& wanted : {beside, sdk::Path(name)}) {
    const auto found = std::ranges::find(given, generic_text(wanted), &Header::name);
    if (found != given.end()) return FoundHeader{wanted, {}, found->text};
  }
  for (const std::string& folder : folders) {
    if (auto found = read_header(name, sdk::Path(folder) / name)) return found;
  }
  return std::nullopt;
}

// A name such as FOLDER/common.h, with the value of each macro in it.
std::string with_macro_values(std::string_view name, const sdk::Defines& macros) {
  std::string text;
  while (!name.empty()) {
    const auto end = std::ranges::find_if_not(name, sdk::is_identifier_letter) - name.begin();
    const std::string_view word =
        name.substr(0, static_cast<size_t>(std::max<std::ptrdiff_t>(end, 1)));
    const auto macro = macros.find(word);
    text += macro != macros.end() ? sdk::trim(macro->second, kQuotes) : word;
    name.remove_prefix(word.size());
  }
  return text;
}

// The names that texts may include. Without a preprocessor, those that macros give are guesses.
class IncludedNames {
 public:
  explicit IncludedNames(sdk::Defines defines) : macros_(std::move(defines)) {
    for (const auto& [name, value] : macros_) guesses_.insert(name);
  }

  // Gives the names that the text includes outright.
  std::set<std::string> add(std::string_view text) {
    std::string lines;
    for (text = sdk::without_byte_order_mark(text); !text.empty();) {
      const std::string_view line = sdk::take_line(text);
      lines += sdk::concat(line, '\n');
      if (sdk::trim(line, " \t").starts_with('#')) add_directive(line);
    }
    packer::IncludeScan scan = packer::scan_includes(lines);
    includes_by_macro_ = includes_by_macro_ || scan.includes_by_macro;
    guesses_.merge(scan.literals);
    return scan.names;
  }

  std::set<std::string> guesses() const {
    std::set<std::string> names;
    if (!includes_by_macro_) return names;
    for (const std::string& guess : guesses_)
      names.insert({guess, with_macro_values(guess, macros_)});
    return names;
  }

 private:
  // The # operator can make a name of any word with a dot, as in #include QUOTE(FOLDER/common.h).
  void add_directive(std::string_view line) {
    const auto words = sdk::split(line, " \t#(),<>");
    if (words.size() == 3 && words[0] == "define") macros_.emplace(words[1], words[2]);
    for (const std::string_view word : words) {
      if (sdk::contains(word, ".")) guesses_.emplace(word);
    }
  }

  sdk::Defines macros_;
  std::set<std::string> guesses_;
  bool includes_by_macro_ = false;
};

}  // namespace

std::vector<Header> collect_headers(const sdk::drop_in::SourceUnit& unit) {
  sdk::Options options = sdk::parse_options(unit.options);
  options.includes.emplace_back(".");
  IncludedNames names(options.defines);
  std::vector<FoundHeader> found{{{}, {}, unit.text}};
  const auto follow = [&](const std::set<std::string>& wanted, size_t from) {
    for (const std::string& name : wanted) {
      auto header = find_header(name, found[from], unit.headers, options.includes);
      if (header && std::ranges::count(found, header->name, &FoundHeader::name) == 0) {
        found.push_back(std::move(*header));
      }
    }
  };
  std::set<std::pair<sdk::Path, std::string>> tried;  // guesses, with the folder of their includer
  for (size_t scanned = 0; scanned < found.size();) {
    for (; scanned < found.size(); ++scanned) follow(names.add(found[scanned].text), scanned);
    const std::set<std::string> guesses = names.guesses();
    for (size_t from = 0; from < scanned; ++from) {
      for (const std::string& guess : guesses) {
        if (tried.emplace(found[from].path.parent_path(), guess).second) follow({guess}, from);
      }
    }
  }
  std::vector<Header> headers;
  for (FoundHeader& header : std::span(found).subspan(1)) {
    headers.push_back({generic_text(header.name), std::move(header.text)});
  }
  return headers;
}

Fields make_header_defines_relative(RecordedProgram::Unit& unit) {
  Fields paths;
  std::set<std::string> tops;  // what is cut from the start of names
  for (auto [name, value] : sdk::parse_options(unit.options).defines) {
    const std::string given(sdk::trim(value, kQuotes));
    const sdk::Path path = sdk::path_from_utf8(given).lexically_normal();
    const std::string text = generic_text(path.has_filename() ? path : path.parent_path());
    const auto is_there = [&](const Header& one) {
      return (one.name + '/').starts_with(text + '/');
    };
    if (!path.is_absolute() || std::ranges::none_of(unit.headers, is_there)) continue;
    // The folder's own name stays, since it may be what tells one set of headers from another.
    std::error_code error;
    const sdk::Path folder = sdk::path_from_utf8(text) / (is_directory(path, error) ? "" : "..");
    const sdk::Path top = (folder / "..").lexically_normal();
    value.replace(value.find(given), given.size(), generic_text(path.lexically_relative(top)));
    unit.options += ' ' + sdk::format_defines({{name, value}});  // the last one counts
    tops.insert(generic_text(top));
    paths.push_back(generic_text(folder.lexically_normal()));
  }
  for (Header& header : unit.headers) {
    const auto top = std::find_if(tops.rbegin(), tops.rend(),
                                  [&](const auto& one) { return header.name.starts_with(one); });
    if (top != tops.rend()) header.name.erase(0, top->size());
  }
  return paths;
}

}  // namespace clpack::layer
