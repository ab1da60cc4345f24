// Reads what a product wrote to CLPACK_LOG, or gave its callback.
#pragma once

#include <clpack/clpack.h>

#include "packer/model/error.hpp"
#include "sdk/drivers/device.hpp"

namespace clpack::packer {

struct LoggedLoad {
  clpack_status status = CLPACK_OK;
  std::string product;  // This and the next three are empty if no program was chosen.
  uint64_t release = 0;
  std::string program;
  std::string options;
  std::vector<sdk::Device> devices;
  Strings report;
  size_t count = 1;  // how often the log has it

  bool has_withheld_option() const;
};

// Each different entry, in the log's order. Other lines, and what a logger put before an entry, are
// skipped. `name` is for errors.
std::vector<LoggedLoad> parse_support_log(std::string_view text, std::string_view name);

}  // namespace clpack::packer
