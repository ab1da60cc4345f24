#include "sdk/load/support_log.hpp"

#include <atomic>
#include <mutex>

#include "sdk/base/failure.hpp"
#include "sdk/platform/log_file.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::sdk {
namespace {

struct LogSinks {
  Path file;
  std::recursive_mutex mutex;  // A callback may load a program.
  std::atomic<clpack_log_callback> callback = nullptr;
  void* user = nullptr;
};

// Never destroyed, because a host's static destructors may still load programs.
LogSinks& log_sinks() {
  static LogSinks* const sinks = [] {
    const Path file = log_file_path();
    std::error_code error;
    return new LogSinks{file.empty() ? file : absolute(file, error), {}};
  }();
  return *sinks;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const uint8_t byte : bytes_of(text)) {
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte < 0x20 ? "\\u00" + to_hex({&byte, 1}) : std::string(1, static_cast<char>(byte));
  }
  return json + '"';
}

template <class Range, class ToJson>
std::string json_list(const Range& values, ToJson to_json) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& value : values) parts.push_back(to_json(value));
  return concat('[', join(parts, ","), ']');
}

// As `clpack devices --json` prints it.
std::string device_json(const Device& device) {
  std::string json = "{";
  for (const auto& [name, member] : kDeviceStrings) {
    json += concat('"', name, "\":", json_string(device.*member), ',');
  }
  const auto version_json = [](uint32_t one) { return json_string(spirv_version_name(one)); };
  return concat(json, R"("is_cpu":)", device.is_cpu ? "true" : "false", R"(,"address_bits":)",
                device.address_bits, R"(,"spirv_versions":)",
                json_list(device.spirv_versions, version_json), R"(,"features":)",
                json_list(device.features, json_string), '}');
}

// The size of the value that `text` starts with: in double quotes, or up to white space.
size_t define_value_size(std::string_view text) {
  if (!text.starts_with('"')) return std::min(text.find_first_of(" \n"), text.size());
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

bool is_code(std::string_view name, std::string_view value) {
  bool has_name = false;
  for (size_t i = 0; i < value.size(); ++i) {
    const bool starts_word = i == 0 || (!is_identifier_letter(value[i - 1]) && value[i - 1] != '.');
    has_name = has_name || (starts_word && is_identifier_letter(value[i]) && value[i] > '9');
  }
  // A message may go on right after an option, as in "(-DT=float)." or "'-DT=float';".
  const std::string_view own = value.substr(0, value.find_last_not_of("'),;.:") + 1);
  return contains(name, "(") ||
         (has_name && own.find_first_of("(){}[];,*+=<>?&|^%!") != std::string_view::npos);
}

// A load may leave out what the manifest has under `implied`, and the pack keeps its text secret.
// Nothing if the options do not parse.
std::optional<std::string> options_for_log(const LogEntry& entry) try {
  NamedOptions options = name_options(parse_options(entry.options));
  if (const schema::Program* program = entry.pack->index().find_program(entry.program)) {
    std::erase_if(options, [&](const auto& named) {
      return is_implied_anywhere(entry.pack->index(), *program, named.second);
    });
  }
  return without_code(format_options(options));
} catch (const Failure&) {
  return std::nullopt;
}

std::string entry_text(const LogEntry& entry) {
  std::string text = concat(kLogMark, R"({"status":)", static_cast<int>(entry.status));
  std::string report = without_code(entry.report);
  if (entry.pack != nullptr) {
    const std::optional<std::string> options = options_for_log(entry);
    if (!options) report = "the options do not parse";  // The message would quote them.
    const PackLabel& label = entry.pack->header().label;
    text += concat(R"(,"program":)", json_string(entry.program), R"(,"options":)",
                   json_string(options.value_or(std::string(kWithheld))), R"(,"product":)",
                   json_string(label.product), R"(,"release":)", label.release);
  }
  text += concat(R"(,"sdk":")", CLPACK_VERSION, R"(","devices":)",
                 json_list(entry.devices, device_json), "}\n");
  for (const std::string_view line : split(report, "\r\n"))
    text += concat("  ", trim(line, " "), '\n');
  return text;
}

}  // namespace

std::string without_code(std::string_view text) {
  std::string rest;
  for (size_t start = 0; (start = text.find("-D")) != std::string_view::npos;) {
    const size_t equals = std::min(text.find('=', start), text.size() - 1);
    const std::string_view name = text.substr(start, equals - start);
    // Only a macro's parameters can have a space.
    if (text[equals] != '=' || contains(macro_name(name), " ")) {
      rest += text.substr(0, start + 2);
      text.remove_prefix(start + 2);
      continue;
    }
    rest += text.substr(0, equals + 1);
    text.remove_prefix(equals + 1);
    const std::string_view value = text.substr(0, define_value_size(text));
    rest += is_code(name, value) ? kWithheld : value;
    text.remove_prefix(value.size());
  }
  return concat(rest, text);
}

void set_log_callback(clpack_log_callback callback, void* user) {
  LogSinks& sinks = log_sinks();
  const std::lock_guard lock(sinks.mutex);
  sinks.callback = callback;
  sinks.user = user;
}

bool is_logging() noexcept try {
  return !log_sinks().file.empty() || log_sinks().callback != nullptr;
} catch (...) {
  return false;
}

void write_log(const LogEntry& entry) noexcept try {
  if (!is_logging()) return;
  LogSinks& sinks = log_sinks();
  const std::string text = entry_text(entry);
  if (!sinks.file.empty()) append_to_log_file(sinks.file, text);
  if (sinks.callback == nullptr) return;
  const std::lock_guard lock(sinks.mutex);
  if (const clpack_log_callback callback = sinks.callback) callback(sinks.user, text.c_str());
} catch (...) {  // NOLINT(bugprone-empty-catch): the entry is lost, and the load goes on.
}

}  // namespace clpack::sdk
