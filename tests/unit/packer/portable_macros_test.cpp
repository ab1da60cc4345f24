// A part of tests/e2e/test_driver_macros.py, which compares the result with a driver's own.
#include <fstream>

#include "packer/compiler/features.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/files.hpp"
#include "packer/targets/spirv/module.hpp"
#include "sdk/drivers/vendor.hpp"
#include "tests/support/catch.hpp"

namespace clpack::packer {
namespace {

// Reads the files `device`, `options` and `source` in the working folder, and writes
// `preprocessed`.
TEST_CASE("a source is preprocessed as the portable target would for one device", "[.macros]") {
  const sdk::Device device = parse_device_list(read_text("device"), "device").at(0);
  const Path folder = std::filesystem::current_path();
  Job job;
  job.flags = sdk::parse_options(read_text("options")).flags;
  job.sources = std::make_shared<const Sources>(
      Sources{folder, {{folder / "source", "source", read_text("source")}}, {}, {}});
  Machine machine = spirv_machine(portable_features(), device.address_bits);
  machine.has_feature = [&](const std::string& feature) {
    return device.features.contains(feature) ||
           feature == sdk::driver_feature(sdk::vendor_of(device).name);
  };
  const LlvmProcess llvm{Tools()};
  const Preprocessed source = Preprocessor(llvm, job).run(machine);
  REQUIRE(source.message.empty());
  std::ofstream("preprocessed") << source.text;
}

}  // namespace
}  // namespace clpack::packer
