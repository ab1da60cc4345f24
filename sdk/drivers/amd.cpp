// AMD's own drivers: ROCm on Linux, and the same runtime over PAL on Windows.
#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/drivers/amd_processors.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/environment.hpp"

namespace clpack::sdk {
namespace amd {
namespace {

bool drives(const Device& device) {
  return device.platform == "AMD Accelerated Parallel Processing";
}

// Drivers that name the device otherwise ("Ellesmere"), or that compile through HSAIL, load no code
// objects. They also have a cache of their own, for which we know no variable.
bool uses_comgr(const Device& device) {
  return device.name.starts_with("gfx") && !contains(device.driver_version, "HSAIL");
}

// The device's name is its target id, "gfx90a:sramecc+:xnack-".
std::string architecture(cl_device_id /*id*/, const Device& device) {
  return uses_comgr(device) ? device.name : std::string();
}

// Code fits if it is for the GPU's processor or for that processor's generic family, and the GPU
// has each feature setting (such as xnack-) that the code has.
std::optional<Fit> fit(const schema::Target& target, const Device& device) {
  if (target.form() != schema::Form::AmdCodeObject) return std::nullopt;
  const auto code = split(view(target.architecture()), ":");
  const auto gpu = split(device.architecture, ":");
  if (gpu.empty()) return Fit{"the driver loads no code objects"};
  const bool is_generic = !code.empty() && code[0] == amd_generic_processor(gpu[0]);
  const auto gpu_has = [&](std::string_view part) {
    return std::ranges::find(gpu, part) != gpu.end();
  };
  if (code.empty() || !std::all_of(code.begin() + (is_generic ? 1 : 0), code.end(), gpu_has)) {
    return Fit{concat("it is for ", view(target.architecture()), ", and the device is ",
                      device.architecture)};
  }
  // Code that leaves the processor or a feature open must allow for each choice, and is slower.
  const int open_features = static_cast<int>(gpu.size()) - static_cast<int>(code.size());
  return Fit{std::nullopt, open_features + (is_generic ? static_cast<int>(gpu.size()) : 0)};
}

std::string target_for(const Device& device) {
  return "amd:" + device.architecture.substr(0, device.architecture.find(':'));
}

// AMD's compiler library, comgr, reads its own variables once, when it first compiles or links. It
// keeps each build's text and objects among the temporary files while it builds.
constexpr auto kCache = std::to_array<DriverSetting>({
    {"AMD_COMGR_CACHE", Override::kSet, "0"},
    {kTemporaryFolderVariable, Override::kSetToFolder, "amd", ReadAt::kEachBuild},
});

constexpr auto kDumps = std::to_array<DriverSetting>({
    {"GPU_DUMP_CODE_OBJECT"},
    {"AMD_OCL_*", Override::kRemove, "save-temps"},
    {"AMD_OCL_*", Override::kRemove, "dump"},
    {"AMD_COMGR_SAVE_*"},
    {"AMD_COMGR_DRIVER_OPTIONS_APPEND"},
});

}  // namespace
}  // namespace amd

constinit const Vendor kAmd{
    .name = "amd",
    .drives = amd::drives,
    .matching = {amd::architecture, amd::fit, amd::target_for},
    .disk = {.writes = Writes::kWhatItCompiles,
             .cache_settings = amd::kCache,
             .own_folder = "amd",
             .dump_settings = amd::kDumps,
             .libraries = "amdocl amd_comgr",
             .knows_all_caches = amd::uses_comgr},
    .compiling = {.option_variables = "AMD_OCL_", .reloads_binary = true},
};

}  // namespace clpack::sdk
