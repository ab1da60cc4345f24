// Fills in a Device from the driver's answers.
#include <charconv>
#include <mutex>

#include "sdk/base/text.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk {
namespace {

std::string device_text(cl_device_id id, cl_device_info name) {
  return query_text("clGetDeviceInfo", driver_of(id).clGetDeviceInfo, id, name);
}

template <class T>
T device_value(cl_device_id id, cl_device_info name) {
  T value{};
  check_opencl(driver_of(id).clGetDeviceInfo(id, name, sizeof value, &value, nullptr),
               "clGetDeviceInfo");
  return value;
}

std::vector<uint32_t> spirv_versions(cl_device_id id) {
  constexpr std::string_view kPrefix = "SPIR-V_1.";
  std::vector<uint32_t> versions;
  const std::string names = device_text(id, CL_DEVICE_IL_VERSION);
  for (const std::string_view name : split(names, " ")) {
    uint8_t minor = 0;
    if (name.starts_with(kPrefix) &&
        std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), minor).ec ==
            std::errc()) {
      versions.push_back(0x10000 | uint32_t{minor} << 8);
    }
  }
  return versions;
}

void add_listed_features(cl_device_id id, Device& device) {
  for (cl_name_version& feature : query_list<cl_name_version>(
           "clGetDeviceInfo", driver_of(id).clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_FEATURES)) {
    feature.name[sizeof feature.name - 1] = '\0';
    device.features.emplace(feature.name);
  }
}

// Before OpenCL 3.0 there is no list of features: they follow from versions and extensions.
void add_implied_features(cl_device_id id, Device& device) {
  auto& features = device.features;
  const bool images = device_value<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  if (images) features.emplace("__opencl_c_images");
  if (features.contains("cl_khr_fp64")) features.emplace("__opencl_c_fp64");
  if (features.contains("cl_khr_3d_image_writes")) features.emplace("__opencl_c_3d_image_writes");
  if (features.contains("cl_khr_subgroups")) features.emplace("__opencl_c_subgroups");
  if (device_text(id, CL_DEVICE_PROFILE) == "FULL_PROFILE" || features.contains("cles_khr_int64")) {
    features.emplace("__opencl_c_int64");
  }
  if (!version_at_least(device_text(id, CL_DEVICE_OPENCL_C_VERSION), "2.0")) return;
  features.insert(kOpenClC2Features.begin(), kOpenClC2Features.end());
  if (images) features.emplace("__opencl_c_read_write_images");
}

// Compilers define these macros for cl_ext_float_atomics, though their devices may not list them.
void add_float_atomic_features(cl_device_id id, Device& device) {
  using Name = std::pair<std::string_view, cl_uint>;
  for (const auto& [type, query] : {Name{"fp32", 0x4231}, {"fp64", 0x4232}, {"fp16", 0x4233}}) {
    cl_bitfield capabilities = 0;
    optional_device_info(id, query, sizeof capabilities, &capabilities);
    for (const auto& [space, first_bit] : {Name{"global", 0}, {"local", 16}}) {
      for (const auto& [operation, bit] : {Name{"load_store", 0}, {"add", 1}, {"min_max", 2}}) {
        if ((capabilities >> (first_bit + bit) & 1) == 0) continue;
        device.features.insert(concat("__opencl_c_ext_", type, '_', space, "_atomic_", operation));
      }
    }
  }
}

void add_features(cl_device_id id, Device& device) {
  const std::string extensions = device_text(id, CL_DEVICE_EXTENSIONS);
  for (const std::string_view extension : split(extensions, " ")) {
    device.features.emplace(extension);
  }
  for (const std::string_view version : {"1_0", "1_1", "1_2", "2_0", "2_1", "2_2", "3_0", "3_1"}) {
    if (version_at_least(device.version, version)) {
      device.features.insert(concat("CL_VERSION_", version));
    }
  }
  if (device.features.contains("CL_VERSION_3_0")) {
    add_listed_features(id, device);
  } else {
    add_implied_features(id, device);
  }
  if (device.features.contains("cl_ext_float_atomics")) add_float_atomic_features(id, device);
}

}  // namespace

Device identify(cl_device_id id) {
  // Clover gives wrong answers, and wrong sizes for them, when two threads query a device at once.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  find_driver_of(id);
  cl_platform_id platform = platform_of(id);
  Device device;
  device.platform = platform_text(platform, CL_PLATFORM_NAME);
  device.platform_version = platform_text(platform, CL_PLATFORM_VERSION);
  device.name = device_text(id, CL_DEVICE_NAME);
  device.vendor = device_text(id, CL_DEVICE_VENDOR);
  device.version = device_text(id, CL_DEVICE_VERSION);
  device.driver_version = device_text(id, CL_DRIVER_VERSION);
  device.host_cpu = host_cpu();
  device.is_cpu = (device_value<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  device.address_bits = device_value<cl_uint>(id, CL_DEVICE_ADDRESS_BITS);
  add_features(id, device);
  if (device.features.contains("CL_VERSION_2_1") || device.features.contains("cl_khr_il_program")) {
    device.spirv_versions = spirv_versions(id);
  }
  const Matching& matching = vendor_of(device).matching;
  if (matching.architecture != nullptr) device.architecture = matching.architecture(id, device);
  return device;
}

}  // namespace clpack::sdk
