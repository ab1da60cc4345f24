#include "packer/record/support_log.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "packer/support/device_json.hpp"
#include "sdk/load/support_log.hpp"

namespace clpack::packer {
namespace {

// The same text in UTF-8, which a driver's strings need not be, and without control characters.
std::string safe_text(std::string_view bytes) {
  std::string text = nlohmann::json::parse(format_json(bytes));
  std::erase_if(text, [](char letter) { return !sdk::is_printable({&letter, 1}); });
  return text;
}

LoggedLoad parse_log_entry(std::string_view line, std::string_view name) {
  const auto clean = [&](int depth, nlohmann::json::parse_event_t /*event*/,
                         nlohmann::json& value) {
    constexpr int kDeepest = 8;
    if (depth > kDeepest || value.is_number_float())
      fail("{} has an entry that no SDK wrote", name);
    if (value.is_string()) value = safe_text(value.get<std::string>());
    return true;
  };
  const auto entry = nlohmann::json::parse(safe_text(line), clean);
  const auto text = [&](const char* key) { return entry.value(key, ""); };
  constexpr uint32_t kLargestStatus = 63;  // that the type can hold
  const uint32_t status = entry.at("status");
  return {.status = static_cast<clpack_status>(std::min(status, kLargestStatus)),
          .product = text("product"),
          .release = entry.value("release", uint64_t{0}),
          .program = text("program"),
          .options = text("options"),
          .devices = parse_device_list(entry.at("devices").dump(), name),
          .report = {}};
}

}  // namespace

bool LoggedLoad::has_withheld_option() const { return sdk::contains(options, sdk::kWithheld); }

std::vector<LoggedLoad> parse_support_log(std::string_view text, std::string_view name) {
  if (text.starts_with("\xff\xfe")) fail("{} is in UTF-16: save it as UTF-8", name);
  const std::string mark = sdk::concat(sdk::kLogMark, '{');
  std::vector<LoggedLoad> loads;
  std::map<std::pair<std::string_view, Strings>, size_t> positions;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = sdk::take_line(text);
    const size_t start = line.find(mark);
    if (start == std::string_view::npos) continue;
    const std::string_view json = line.substr(start + sdk::kLogMark.size());
    const size_t own_number = number;
    Strings report;
    for (; text.starts_with("  "); ++number)
      report.push_back(safe_text(sdk::take_line(text).substr(2)));
    const auto [known, is_new] = positions.try_emplace({json, report}, loads.size());
    if (!is_new) {
      ++loads[known->second].count;
      continue;
    }
    try {
      loads.push_back(parse_log_entry(json, name));
    } catch (const nlohmann::json::exception&) {
      fail("{}:{}: this entry is cut short or wrapped; ask for the log as an attachment", name,
           own_number);
    }
    loads.back().report = std::move(report);
  }
  return loads;
}

}  // namespace clpack::packer
