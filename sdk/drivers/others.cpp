// Drivers that have only a name and a disk policy: Apple's, clvk on Vulkan, and OpenCLOn12 on
// Direct3D.
#include "sdk/drivers/vendor.hpp"

namespace clpack::sdk {
namespace {

// The variables override clvk.conf. clvk does not create its cache folder, so naming a missing one
// turns the cache off.
constexpr auto kClvkCache = std::to_array<DriverSetting>({
    {"CLVK_COMPILER_TEMP_DIR", Override::kSetToFolder, "clvk", ReadAt::kStart},
    {"CLVK_CACHE_DIR", Override::kSetToFolder, "absent", ReadAt::kStart},
});

constexpr DriverSetting kClvkLog{"CLVK_LOG", Override::kRemove, "", ReadAt::kStart};

}  // namespace

constinit const Vendor kApple{
    .name = "apple",
    .drives = [](const Device& device) { return device.platform == "Apple"; },
};

// clvk's own library often has the OpenCL loader's name, so Vulkan's is the sign that it started.
// The Vulkan driver may have a cache too, so its caches do not count as known.
constinit const Vendor kClvk{
    .drives = [](const Device& device) { return device.platform == "clvk"; },
    .disk = {.writes = Writes::kEverything,
             .cache_settings = kClvkCache,
             .own_folder = "clvk",
             .dump_settings = {&kClvkLog, 1},
             .libraries = "libvulkan vulkan-1"},
};

// It stores every kernel in Direct3D's disk cache, and has no setting for that.
constinit const Vendor kOpenClOn12{
    .drives = [](const Device& device) { return device.platform == "OpenCLOn12"; },
    .disk = {.writes = Writes::kEverything},
};

}  // namespace clpack::sdk
