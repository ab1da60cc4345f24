#include "sdk/drivers/driver_input.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/wrap_hints.hpp"

namespace clpack::sdk {
namespace {

// A 3.0 driver may take OpenCL C 2.0 with features that its device does not list. Under
// -cl-std=CL3.0 it would leave those off.
bool needs_unlisted_opencl_c_2(const std::vector<std::string_view>& needs, const Device& device) {
  const auto is_needed = [&](std::string_view feature) {
    return std::ranges::count(needs, feature) != 0;
  };
  return is_needed("CL_VERSION_2_0") && std::ranges::any_of(kOpenClC2Features, [&](auto feature) {
           return is_needed(feature) && !device.features.contains(feature);
         });
}

// Intel's CPU runtime reads the hints without listing their extension, and its release 2026 needs
// them. Without one, it runs `for (int i = 0; i <= n; ++i)` on to the end of a whole vector.
bool takes_wrap_hints(const Device& device) {
  return device.features.contains(spirv::kWrapHintFeature) || &vendor_of(device) == &kIntelCpu;
}

}  // namespace

InputKind input_kind_of(schema::Form form) {
  switch (form) {
    case schema::Form::DriverBinary:
      return InputKind::kBinary;
    case schema::Form::DriverObject:
      return InputKind::kObject;
    case schema::Form::Ptx:
      return InputKind::kPtx;
    case schema::Form::Spirv:
      return InputKind::kSpirv;
    default:
      return InputKind::kMachineCode;
  }
}

// The ELF header names the machine: NVIDIA's, Intel's or AMD's GPUs.
InputKind kind_of_binary(ByteView binary) {
  constexpr size_t kMachineOffset = 18;
  if (!text_of(binary).starts_with("\177ELF") || binary.size() < kMachineOffset + 2) {
    return InputKind::kBinary;
  }
  const auto machine = from_little_endian<uint16_t>(binary.subspan(kMachineOffset));
  return machine == 190 || machine == 205 || machine == 224 ? InputKind::kMachineCode
                                                            : InputKind::kBinary;
}

DriverInput spirv_input(Secret module, std::string_view options, const Device& device) {
  const Compiling& compiling = vendor_of(device).compiling;
  if (compiling.adapt_spirv != nullptr) module = compiling.adapt_spirv(std::move(module), device);
  if (device.is_cpu && !host_has_fma()) spirv::replace_optional_fma_with_mad(module);
  if (!takes_wrap_hints(device)) module.truncate(spirv::remove_wrap_hints(module));
  return {InputKind::kSpirv, std::move(module), std::string(options)};
}

DriverInput text_input(ByteView module, std::string_view options,
                       const std::vector<std::string_view>& needs, const Device& device) try {
  const Compiling& compiling = vendor_of(device).compiling;
  Translation translation = compiling.translate != nullptr ? compiling.translate(module, device)
                                                           : translate_to_opencl_c(module);
  std::string all = translation_options(translation.language, options,
                                        device.features.contains("CL_VERSION_3_0"));
  if (compiling.quickest_language != nullptr && !contains(all, "-cl-std=")) {
    all += compiling.quickest_language(device);
  }
  const size_t version = all.find("CL3.0");
  if (version != std::string::npos && needs_unlisted_opencl_c_2(needs, device)) {
    all[version + 2] = '2';
  }
  return {InputKind::kText, std::move(translation.text), std::move(all)};
} catch (const Untranslatable& error) {
  throw Refusal(concat("it takes OpenCL C, but ", error.what()));
}

}  // namespace clpack::sdk
