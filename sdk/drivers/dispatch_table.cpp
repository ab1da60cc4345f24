// Finds a driver's own functions, so that code goes past whatever sits between it and the host: a
// replaced loader, a preloaded library or a layer.
//
// Under cl_khr_icd, each object of a driver starts with a pointer to that driver's dispatch table.
#include <cstring>
#include <map>
#include <mutex>

#include "sdk/base/lasting.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

// A driver with version 2 of cl_khr_icd has this in its table's first slot. It need not fill the
// others, and gives its functions by name.
constexpr auto kIcd2Tag =
    static_cast<uintptr_t>(sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331);

struct DriverTables {
  std::mutex mutex;
  std::map<const clpack_hook*, OpenCl> by_address;
};

// Null for a handle that is a number, as Apple's platform is.
const clpack_hook* table_of(const void* object) {
  constexpr uintptr_t kApplePlatform = 0x7fff0000;
  constexpr uintptr_t kLowestAddress = 1 << 16;
  const auto address = reinterpret_cast<uintptr_t>(object);
  if (address < kLowestAddress || address == kApplePlatform) return nullptr;
  return *static_cast<const clpack_hook* const*>(object);
}

std::optional<OpenCl> functions_of(cl_platform_id platform, const clpack_hook* table) {
  if (reinterpret_cast<uintptr_t>(table[0]) == kIcd2Tag) {
    const auto find = reinterpret_cast<void*(CL_API_CALL*)(cl_platform_id, const char*)>(
        opencl().clGetExtensionFunctionAddressForPlatform(platform,
                                                          "clIcdGetFunctionAddressForPlatformKHR"));
    if (find != nullptr) {
      return collect_functions([&](cl_uint, const char* name) { return find(platform, name); });
    }
  }
  const OpenCl oldest = functions_in(table, 2);
  if (oldest.clGetPlatformInfo == nullptr) return std::nullopt;
  // A table's length cannot be asked. Clover, which reports 1.1, has the slots of 1.2 too, and a
  // loader would call them on any driver.
  const std::string version =
      query_text("clGetPlatformInfo", oldest.clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  return functions_in(table, version_at_least(version, "2.1") ? kSlotsOf21 : kSlotsOf12);
}

}  // namespace

// A table counts only if a device shares it with its platform, and it is part of a library of this
// process or is NVIDIA's, which is on the heap. That is not so for a driver that is no ICD, or
// under a layer that gives the host handles of its own. Under Wine, the tables have Linux's
// functions.
void find_driver_of(cl_device_id device) {
  if (&driver_of(device) != &opencl() || !drivers_share_environment()) return;
  cl_platform_id platform = platform_of(device);
  const clpack_hook* table = table_of(platform);
  if (table == nullptr || table != table_of(device)) return;
  if (!is_inside_a_library(table) && platform_text(platform, CL_PLATFORM_NAME) != "NVIDIA CUDA")
    return;
  const std::optional<OpenCl> functions = functions_of(platform, table);
  if (!functions || functions->clGetDeviceInfo == nullptr) return;
  const std::lock_guard lock(lasting<DriverTables>().mutex);
  lasting<DriverTables>().by_address.emplace(table, *functions);
}

const OpenCl& driver_of(const void* object) {
  auto& tables = lasting<DriverTables>();
  std::unique_lock lock(tables.mutex);
  if (!tables.by_address.empty()) {
    const auto found = tables.by_address.find(table_of(object));
    if (found != tables.by_address.end()) return found->second;
  }
  lock.unlock();
  return opencl();
}

}  // namespace clpack::sdk
