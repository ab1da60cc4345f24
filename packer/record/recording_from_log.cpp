// What `clpack record --from-log` changes for a load that failed at a customer's.
#include <algorithm>

#include "packer/manifest/toml_text.hpp"
#include "packer/record/recording.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// Nothing if the manifest has no top-level line that starts a list of targets.
std::optional<size_t> start_of_targets(std::string_view manifest) {
  for (std::string_view rest = sdk::without_byte_order_mark(manifest); !rest.empty();) {
    const std::string_view line = sdk::trim(sdk::take_line(rest), " \t");
    if (line.starts_with('[')) break;
    if (sdk::trim(line.substr(0, line.find('=')), " \t\"'") == "targets" &&
        sdk::contains(line, "[")) {
      return static_cast<size_t>(line.data() - manifest.data()) + line.find('[') + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

void Recording::add(const LoggedLoad& load) {
  if (load.status == CLPACK_ERROR_NO_SUCH_PROGRAM) {
    fail(
        "the pack lacked its program, and logs hold no code. Record the application with its "
        "source and the customer's settings");
  }
  const Manifest manifest = parse_manifest(text_, path_);
  const auto program = std::ranges::find_if(
      programs_, [&](const Program& one) { return one.settings.name == load.program; });
  if (load.product != manifest.label.product || program == programs_.end()) {
    fail("it is not of this manifest, but of the product '{}'", load.product);
  }
  if (load.status == CLPACK_ERROR_OPTIONS_MISMATCH) {
    if (load.has_withheld_option()) {
      fail(
          "a define is code, which logs leave out. Record the application with the customer's "
          "settings");
    }
    return add_variant({&*program}, load.options);
  }

  // Only SPIR-V can be added unasked, since the other targets need tools or the device itself.
  const bool is_narrow = std::ranges::count(load.devices, 32U, &sdk::Device::address_bits) != 0;
  const std::string target = is_narrow ? "spirv32" : "spirv";
  if (std::ranges::count(new_targets_, target) != 0) return;
  const auto start = start_of_targets(text_);
  if (!start || program->settings.targets || std::ranges::count(manifest.targets, target) != 0) {
    fail("no variant mends it, and `clpack inspect --log` says more: {}",
         load.report.empty() ? "" : load.report.back());
  }
  text_.insert(*start, toml_string(target) + ", ");
  new_targets_.push_back(target);
}

}  // namespace clpack::packer
