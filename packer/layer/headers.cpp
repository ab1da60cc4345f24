#include "packer/layer/headers.hpp"

#include <algorithm>

#include "packer/plan/include_scan.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/select/options.hpp"

namespace clpack::layer {
namespace {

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
    const auto found = std::ranges::find(given, sdk::to_utf8(wanted), &Header::name);
    if (found != given.end()) return FoundHeader{wanted, {}, found->text};
  }
  for (const std::string& folder : folders) {
    if (auto found = read_header(name, sdk::Path(folder) / name)) return found;
  }
  return std::nullopt;
}

std::set<std::string> included_names(std::string_view text, const sdk::Options& options) {
  std::string lines;
  for (text = sdk::without_byte_order_mark(text); !text.empty();) {
    lines += sdk::concat(sdk::take_line(text), '\n');
  }
  packer::IncludeScan scan = packer::scan_includes(lines);
  if (scan.includes_by_macro) {
    scan.names.merge(scan.literals);
    for (const auto& [name, value] : options.defines) {
      scan.names.insert(sdk::join(sdk::split(value, "\"<>"), ""));
    }
  }
  return scan.names;
}

}  // namespace

std::vector<Header> collect_headers(const sdk::drop_in::SourceUnit& unit) {
  sdk::Options options = sdk::parse_options(unit.options);
  options.includes.emplace_back(".");
  std::vector<FoundHeader> found{{{}, {}, unit.text}};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const std::string& name : included_names(found[i].text, options)) {
      auto header = find_header(name, found[i], unit.headers, options.includes);
      if (header && std::ranges::count(found, header->name, &FoundHeader::name) == 0) {
        found.push_back(std::move(*header));
      }
    }
  }
  std::vector<Header> headers;
  for (FoundHeader& header : std::span(found).subspan(1)) {
    headers.push_back({sdk::to_utf8(header.name), std::move(header.text)});
  }
  return headers;
}

}  // namespace clpack::layer
