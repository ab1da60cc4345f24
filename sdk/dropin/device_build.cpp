#include "sdk/dropin/device_build.hpp"

#include <algorithm>

#include "sdk/drivers/opencl.hpp"
#include "sdk/load/support_log.hpp"

namespace clpack::sdk::drop_in {
namespace {

constexpr std::string_view kBinaryMark = "clpack stand-in for a binary of type ";

}  // namespace

void DeviceBuild::log_failure(const Failure& failure) {
  // A load logs the other failures. The options stay out, since they may be lines of the text.
  if (failure.status() == CLPACK_ERROR_NO_SUCH_PROGRAM && request && is_logging()) {
    write_log({failure.status(),
               concat("text ", request->text.to_text(), ": ", failure.what()),
               {identify(device)}});
  }
  const bool could_be_packed = request && failure.status() != CLPACK_ERROR_BUILD;
  log = concat("clpack: ", failure.what(), '\n', could_be_packed ? request->to_line() : "");
}

bool DeviceBuild::may_use_source(const Failure& failure) const {
  // A pack that is damaged gives none of these.
  constexpr std::array kNotPacked = {CLPACK_ERROR_NO_SUCH_PROGRAM,  CLPACK_ERROR_OPTIONS_MISMATCH,
                                     CLPACK_ERROR_NO_CANDIDATE,     CLPACK_ERROR_DRIVER_CACHE,
                                     CLPACK_ERROR_INVALID_ARGUMENT, CLPACK_ERROR_LIMIT};
  const auto is_code = [](const auto& part) { return !has_stand_in(part.text); };
  const auto is_all_code = [&](const SourceUnit& unit) {
    return is_code(unit) && std::ranges::all_of(unit.headers, is_code);
  };
  return std::ranges::count(kNotPacked, failure.status()) != 0 && !units.empty() &&
         std::ranges::all_of(units, is_all_code);
}

std::string DeviceBuild::to_binary() const {
  if (!request) return {};
  std::string binary = concat(kBinaryMark, type, ' ');
  for (const BuildRequest& one : can_be_linked() ? linked_objects() : std::vector{*request}) {
    binary += one.to_line();
  }
  return binary;
}

std::optional<DeviceBuild> DeviceBuild::from_binary(cl_device_id device, std::string_view binary) {
  if (!binary.starts_with(kBinaryMark)) return std::nullopt;
  DeviceBuild build{device};
  for (const std::string_view line : split(binary, "\n")) {
    if (auto one = BuildRequest::from_line(line)) build.objects.push_back(std::move(*one));
  }
  if (build.objects.empty()) return std::nullopt;
  try {
    build.request = linked_request(build.objects);
  } catch (const Failure&) {
    return std::nullopt;  // its options do not parse
  }
  build.type = static_cast<cl_program_binary_type>(binary[kBinaryMark.size()] - '0');
  if (build.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE && !build.can_be_linked())
    return std::nullopt;
  return build;
}

std::vector<cl_device_id> devices_of(const Builds& builds) {
  std::vector<cl_device_id> devices;
  for (const DeviceBuild* build : builds) devices.push_back(build->device);
  return devices;
}

}  // namespace clpack::sdk::drop_in
