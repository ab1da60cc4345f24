#include "packer/support/device_answers.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "packer/support/device_json.hpp"
#include "sdk/base/text.hpp"
#include "sdk/drivers/opencl.hpp"

namespace clpack::packer {
namespace {

struct DeviceQuery {
  const char* name;
  cl_uint number;
  size_t unit;                   // the size of each number in the answer, or 0 for a text
  std::string_view extension{};  // that has the query
};

#define CLPACK_QUERY(name, unit) \
  DeviceQuery { #name, name, unit }
#define CLPACK_VECTOR_WIDTHS(type)                          \
  CLPACK_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_##type, 4), \
      CLPACK_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_##type, 4)
constexpr std::string_view kNvidiaQueries = "cl_nv_device_attribute_query";
constexpr std::string_view kAmdQueries = "cl_amd_device_attribute_query";
constexpr std::string_view kIntelQueries = "cl_intel_device_attribute_query";

// The sizes of global memory, images and addresses are left out, since the local driver must live
// up to those.
constexpr std::array kDeviceQueries = {
    CLPACK_QUERY(CL_PLATFORM_VENDOR, 0),
    CLPACK_QUERY(CL_DEVICE_VENDOR_ID, 4),
    CLPACK_QUERY(CL_DEVICE_EXTENSIONS, 0),
    CLPACK_QUERY(CL_DEVICE_OPENCL_C_VERSION, 0),
    CLPACK_QUERY(CL_DEVICE_IL_VERSION, 0),
    CLPACK_QUERY(CL_DEVICE_NUMERIC_VERSION, 4),
    CLPACK_QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, 4),
    CLPACK_QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, 8),
    CLPACK_QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, 8),
    CLPACK_QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 8),
    CLPACK_QUERY(CL_DEVICE_LOCAL_MEM_TYPE, 4),
    CLPACK_QUERY(CL_DEVICE_LOCAL_MEM_SIZE, 8),
    CLPACK_QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8),
    CLPACK_QUERY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 4),
    CLPACK_QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, 4),
    CLPACK_QUERY(CL_DEVICE_HALF_FP_CONFIG, 8),
    CLPACK_QUERY(CL_DEVICE_SINGLE_FP_CONFIG, 8),
    CLPACK_QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, 8),
    CLPACK_VECTOR_WIDTHS(CHAR),
    CLPACK_VECTOR_WIDTHS(SHORT),
    CLPACK_VECTOR_WIDTHS(INT),
    CLPACK_VECTOR_WIDTHS(LONG),
    CLPACK_VECTOR_WIDTHS(HALF),
    CLPACK_VECTOR_WIDTHS(FLOAT),
    CLPACK_VECTOR_WIDTHS(DOUBLE),
    DeviceQuery{"CL_DEVICE_PCI_BUS_INFO_KHR", 0x410f, 4, "cl_khr_pci_bus_info"},
    DeviceQuery{"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_WARP_SIZE_NV", 0x4003, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_GPU_OVERLAP_NV", 0x4004, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_PCI_BUS_ID_NV", 0x4008, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400a, 4, kNvidiaQueries},
    DeviceQuery{"CL_DEVICE_TOPOLOGY_AMD", 0x4037, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_BOARD_NAME_AMD", 0x4038, 0, kAmdQueries},
    DeviceQuery{"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", 0x4039, 8, kAmdQueries},
    DeviceQuery{"CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_GFXIP_MAJOR_AMD", 0x404a, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_GFXIP_MINOR_AMD", 0x404b, 4, kAmdQueries},
    DeviceQuery{"CL_DEVICE_IP_VERSION_INTEL", 0x4250, 4, kIntelQueries},
    DeviceQuery{"CL_DEVICE_ID_INTEL", 0x4251, 4, kIntelQueries},
    DeviceQuery{"CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, 8, "cl_intel_required_subgroup_size"}};
#undef CLPACK_VECTOR_WIDTHS
#undef CLPACK_QUERY

// A text, a number, a list of numbers, or null if the driver refuses.
nlohmann::json ask_device(cl_device_id device, const DeviceQuery& query) {
  if (query.number == CL_PLATFORM_VENDOR)
    return sdk::platform_text(sdk::platform_of(device), query.number);
  const auto ask = sdk::opencl().clGetDeviceInfo;
  size_t size = 0;
  if (ask(device, query.number, 0, nullptr, &size) != CL_SUCCESS) return nullptr;
  std::string bytes(size, '\0');
  if (ask(device, query.number, size, bytes.data(), nullptr) != CL_SUCCESS) return nullptr;
  if (query.unit == 0) return bytes.substr(0, bytes.find('\0'));
  std::vector<uint64_t> numbers(size / query.unit);
  for (size_t i = 0; i < numbers.size(); ++i)
    std::memcpy(&numbers[i], &bytes[i * query.unit], query.unit);
  return numbers.size() == 1 ? nlohmann::json(numbers[0]) : nlohmann::json(numbers);
}

std::optional<std::string> answer_bytes(const nlohmann::json& answer, size_t unit) {
  if (answer.is_null()) return std::nullopt;
  if (unit == 0) return answer.get<std::string>() + '\0';
  std::string bytes;
  for (const nlohmann::json& number : answer) {  // a single number counts as a list of one
    const uint64_t value = number.get_ref<const uint64_t&>();  // get() would convert 1e99
    bytes += sdk::text_of(sdk::little_endian(value)).substr(0, unit);
  }
  return bytes;
}

// The features with that start, as OpenCL 3.0 lists them.
std::string versioned_names(const sdk::Device& device, std::string_view start, cl_version version) {
  std::string bytes;
  for (const std::string& feature : device.features) {
    if (!feature.starts_with(start)) continue;
    cl_name_version one{version, {}};
    feature.copy(one.name, sizeof one.name - 1);
    bytes.append(reinterpret_cast<const char*>(&one), sizeof one);
  }
  return bytes;
}

DeviceProfile profile_of_identity(const sdk::Device& device) {
  Strings extensions;
  std::ranges::copy_if(device.features, std::back_inserter(extensions),
                       [](const std::string& name) { return name.starts_with("cl"); });
  DeviceProfile profile{device.name, {}};
  for (const auto& [query, text] :
       std::map<cl_uint, std::string>{{CL_PLATFORM_NAME, device.platform},
                                      {CL_PLATFORM_VERSION, device.platform_version},
                                      {CL_PLATFORM_VENDOR, device.vendor},
                                      {CL_DEVICE_NAME, device.name},
                                      {CL_DEVICE_VENDOR, device.vendor},
                                      {CL_DEVICE_VERSION, device.version},
                                      {CL_DRIVER_VERSION, device.driver_version},
                                      {CL_DEVICE_EXTENSIONS, sdk::join(extensions, " ")}}) {
    profile.answers[query] = text + '\0';
  }
  const cl_device_type type = device.is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  profile.answers[CL_DEVICE_TYPE] = answer_bytes(type, sizeof type);
  profile.answers[CL_DEVICE_EXTENSIONS_WITH_VERSION] =
      versioned_names(device, "cl", CL_MAKE_VERSION(1, 0, 0));
  profile.answers[CL_DEVICE_OPENCL_C_FEATURES] =
      versioned_names(device, "__opencl_c_", CL_MAKE_VERSION(3, 0, 0));
  for (const DeviceQuery& query : kDeviceQueries) {
    if (!query.extension.empty()) profile.answers[query.number] = std::nullopt;
  }
  return profile;
}

}  // namespace

std::string format_devices_with_answers(std::span<const cl_device_id> devices) {
  auto list = nlohmann::json::array();
  for (cl_device_id id : devices) {
    const sdk::Device device = sdk::identify(id);
    list.push_back(nlohmann::json::parse(format_device_list({device})).at(0));
    for (const DeviceQuery& query : kDeviceQueries) {
      if (!query.extension.empty() && !device.features.contains(query.extension)) continue;
      list.back()["answers"][query.name] = ask_device(id, query);
    }
  }
  return format_json(list);
}

DeviceProfile parse_device_profile(std::string_view text, std::string_view name) {
  const std::vector<sdk::Device> devices = parse_device_list(text, name);
  if (devices.empty()) fail("{} lists no device", name);
  const auto gpu = std::ranges::find(devices, false, &sdk::Device::is_cpu);
  const size_t chosen = gpu != devices.end() ? static_cast<size_t>(gpu - devices.begin()) : 0;
  DeviceProfile profile = profile_of_identity(devices[chosen]);
  const nlohmann::json list = nlohmann::json::parse(text);
  const auto answers = list[chosen].find("answers");
  for (const DeviceQuery& query : kDeviceQueries) {
    if (answers == list[chosen].end() || !answers->contains(query.name)) continue;
    try {
      profile.answers[query.number] = answer_bytes(answers->at(query.name), query.unit);
    } catch (const nlohmann::json::exception&) {
      fail("{}: the answer to {} has the wrong type", name, query.name);
    }
  }
  return profile;
}

}  // namespace clpack::packer
