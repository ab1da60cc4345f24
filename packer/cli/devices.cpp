#include "packer/cli/commands.hpp"
#include "packer/targets/local/driver_client.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::packer {
namespace {

void print_device(const sdk::Device& device) {
  const uint32_t spirv =
      device.spirv_versions.empty() ? 0 : std::ranges::max(device.spirv_versions);
  fmt::print("{}\n  platform       {}\n  version        {}\n  driver         {}\n", device.name,
             device.platform, device.version, device.driver_version);
  fmt::print("  SPIR-V         {}\n  native target  {}\n",
             spirv == 0 ? "no" : "up to " + sdk::spirv_version_name(spirv),
             sdk::vendor_of(device).native_target(device));
}

}  // namespace

Subcommand devices_command() {
  const auto json = std::make_shared<bool>(false);
  return {
      "devices",
      "List this machine's OpenCL devices",
      "The JSON form has all that choosing a payload depends on. 'clpack inspect --devices' reads "
      "it on any other machine, and so does --as.",
      {"clpack devices", "clpack devices --json > customer.json"},
      {{"--json", "", "Print JSON", json.get()}},
      [json] {
        if (*json) return fmt::print("{}", local_device_list());
        const std::vector<sdk::Device> devices = local_devices();
        if (devices.empty()) fmt::print("This machine has no OpenCL device.\n");
        for (const sdk::Device& device : devices) print_device(device);
      }};
}

}  // namespace clpack::packer
