#include "packer/targets/spirv/device_classes.hpp"

#include <fmt/format.h>

#include "packer/compiler/driver_macros.hpp"
#include "packer/compiler/features.hpp"
#include "tests/support/catch.hpp"

namespace clpack::packer {
namespace {

Strings classes_for(const std::function<size_t(const PartlyKnownDevice&)>& outcome_on) {
  Strings texts;
  for (const DeviceClass& devices : classify_devices(outcome_on)) {
    texts.push_back(fmt::format("{}: {}", describe_devices(devices), devices.outcome));
  }
  return texts;
}

TEST_CASE("a feature that changes nothing makes no class") {
  const auto outcome = [](const PartlyKnownDevice& device) -> size_t {
    device.has("irrelevant");
    return device.has("decisive") ? 1 : 0;
  };
  CHECK(classes_for(outcome) == Strings{"devices with decisive: 1", "devices without decisive: 0"});
}

TEST_CASE("versions are ordered, and a device has one driver") {
  const auto by_version = [](const PartlyKnownDevice& device) -> size_t {
    return device.has("CL_VERSION_1_2") && device.has("CL_VERSION_2_0") ? 1 : 0;
  };
  CHECK(classes_for(by_version) ==
        Strings{"devices with CL_VERSION_2_0: 1", "devices without CL_VERSION_2_0: 0"});
  const auto by_driver = [](const PartlyKnownDevice& device) -> size_t {
    return device.has("driver:amd") && device.has("driver:nvidia") ? 1 : 0;
  };
  CHECK(classes_for(by_driver) == Strings{"all devices: 0"});
}

TEST_CASE("a driver's macros follow its machine, and the manifest has the last word") {
  using Definitions = std::vector<Definition>;
  const Machine amd{.features = {"driver:amd", "CL_VERSION_1_2", "CL_VERSION_2_0", "cl_khr_fp16"}};
  Job job;
  job.undefined = {"__AMDGPU__"};
  const MacroTable table =
      driver_macros({"__AMD__", "__AMDGPU__", "__x86_64__", "__OPENCL_VERSION__", "cl_khr_fp16",
                     "cl_khr_fp64", "MINE"},
                    job, amd);
  CHECK(table == MacroTable{{"__AMD__", Definitions{"1"}},
                            {"__OPENCL_VERSION__", Definitions{"200"}},
                            {"__x86_64__", Definitions(1)},
                            {"cl_khr_fp16", Definitions{"1"}},
                            {"cl_khr_fp64", Definitions(1)}});
  CHECK(driver_macros({"__x86_64__"}, job, {.features = {"driver:pocl"}}).at("__x86_64__").size() ==
        2);
}

TEST_CASE("a need is met by any of its alternatives") {
  CHECK(unmet_needs({"a|b", "c", "__opencl_c_fp64"}, {"b", "cl_khr_fp64"}) == Strings{"c"});
}

}  // namespace
}  // namespace clpack::packer
