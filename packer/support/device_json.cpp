#include "packer/support/device_json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "sdk/select/candidates.hpp"

namespace clpack::packer {
namespace {

template <class T>
T device_member(const nlohmann::json& object, const char* name) {
  const auto member = object.find(name);
  if (member == object.end()) fail("a device has no \"{}\"", name);
  try {
    return member->get<T>();
  } catch (const nlohmann::json::exception&) {
    fail("a device's \"{}\" has the wrong type", name);
  }
}

uint32_t parse_spirv_version(const std::string& text) {
  uint8_t major = 0;
  uint8_t minor = 0;
  const char* end = text.data() + text.size();
  const char* dot = std::from_chars(text.data(), end, major).ptr;
  if (dot != end) std::from_chars(dot + 1, end, minor);
  if (text != fmt::format("{}.{}", major, minor)) fail("\"{}\" is no SPIR-V version", text);
  return uint32_t{major} << 16 | uint32_t{minor} << 8;
}

nlohmann::json device_to_json(const sdk::Device& device) {
  nlohmann::json object;
  for (const auto& [name, member] : sdk::kDeviceStrings) object[name] = device.*member;
  object["is_cpu"] = device.is_cpu;
  object["address_bits"] = device.address_bits;
  object["features"] = device.features;
  auto& versions = object["spirv_versions"] = nlohmann::json::array();
  for (const uint32_t version : device.spirv_versions) {
    versions.push_back(sdk::spirv_version_name(version));
  }
  return object;
}

sdk::Device device_from_json(const nlohmann::json& object) {
  sdk::Device device;
  for (const auto& [name, member] : sdk::kDeviceStrings) {
    device.*member = device_member<std::string>(object, name);
  }
  device.is_cpu = device_member<bool>(object, "is_cpu");
  const auto bits = device_member<double>(object, "address_bits");
  if (bits != 32 && bits != 64) fail("a device's \"address_bits\" is neither 32 nor 64");
  device.address_bits = static_cast<uint32_t>(bits);
  for (auto& feature : device_member<Strings>(object, "features")) {
    device.features.insert(std::move(feature));
  }
  for (const auto& version : device_member<Strings>(object, "spirv_versions")) {
    device.spirv_versions.push_back(parse_spirv_version(version));
  }
  return device;
}

}  // namespace

std::string format_device_list(const std::vector<sdk::Device>& devices) {
  auto list = nlohmann::json::array();
  for (const auto& device : devices) list.push_back(device_to_json(device));
  return format_json(list);
}

std::vector<sdk::Device> parse_device_list(std::string_view text, std::string_view name) {
  try {
    const auto list = nlohmann::json::parse(text);
    if (!list.is_array()) fail("it is not a JSON list");
    std::vector<sdk::Device> devices;
    for (const auto& object : list) devices.push_back(device_from_json(object));
    return devices;
  } catch (const std::exception& error) {
    fail("{} is not the output of 'clpack devices --json', in UTF-8: {}", name, error.what());
  }
}

std::string format_json(const nlohmann::json& value) {
  return value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace clpack::packer
