// The log that a customer sends to the vendor: the file in CLPACK_LOG, and the product's callback.
//
// An entry is a line of "clpack-log " and a JSON object, and then the report, indented. Nothing
// here throws, since a log must not change what the product does.
#pragma once

#include "sdk/drivers/device.hpp"
#include "sdk/format/pack_reader.hpp"

namespace clpack::sdk {

constexpr std::string_view kLogMark = "clpack-log ";

// Stands in the log for a define's value that is code.
constexpr std::string_view kWithheld = "<withheld>";

void set_log_callback(clpack_log_callback callback, void* user);

// If not, there is no need to gather an entry.
bool is_logging() noexcept;

struct LogEntry {
  clpack_status status = CLPACK_OK;
  std::string_view report{};
  std::vector<Device> devices{};
  // These are absent if the failure came before a program was chosen.
  const PackReader* pack = nullptr;
  std::string_view program{};
  std::string_view options{};
};

void write_log(const LogEntry& entry) noexcept;

// Replaces the value of each -D that has parameters, or that joins a name to an operator.
std::string without_code(std::string_view text);

}  // namespace clpack::sdk
