// NVIDIA's own driver. It takes cubins and PTX, and no SPIR-V.
#include "sdk/base/text.hpp"
#include "sdk/drivers/nvidia_capability.hpp"
#include "sdk/drivers/nvidia_compiler.hpp"
#include "sdk/drivers/opencl.hpp"
#include "sdk/drivers/ptx_compiler.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace nvidia {
namespace {

// From cl_nv_device_attribute_query.
constexpr cl_device_info kCapabilityMajor = 0x4000;
constexpr cl_device_info kCapabilityMinor = 0x4001;

// The packer starts all PTX with ".version 7.0\n.target sm_80".
std::optional<Capability> ptx_target(std::string_view ptx) {
  constexpr size_t kHeaderSize = 64;
  const auto words = split(ptx.substr(0, kHeaderSize), " ,\n");
  return words.size() > 3 ? parse_capability(words[3]) : std::nullopt;
}

std::string architecture(cl_device_id id, const Device& /*device*/) {
  cl_uint high = 0;
  cl_uint low = 0;
  if (!optional_device_info(id, kCapabilityMajor, sizeof high, &high) ||
      !optional_device_info(id, kCapabilityMinor, sizeof low, &low)) {
    return {};
  }
  return concat("sm_", high, low);
}

std::optional<Fit> fit(const schema::Target& target, const Device& device) {
  const bool is_ptx = target.form() == schema::Form::Ptx;
  if (!is_ptx && target.form() != schema::Form::Cubin) return std::nullopt;
  const std::string_view name = view(target.architecture());
  const auto code = parse_capability(name);
  const auto gpu = parse_capability(device.architecture);
  if (!gpu) return Fit{"the driver does not give the device's compute capability"};
  if (!code) return Fit{concat("its architecture '", name, "' is unknown")};

  const auto mismatch = [&](std::string_view runs_on) {
    return Fit{concat("it is for ", name, runs_on, ", and the device is ", device.architecture)};
  };
  if (code->reach == Capability::Reach::kExact && gpu->number != code->number)
    return mismatch(" alone");
  const bool is_plain = code->reach == Capability::Reach::kLater;
  const bool crosses_generations = is_ptx && is_plain;
  if (crosses_generations && gpu->number < code->number) return mismatch(" and later");
  if (!crosses_generations &&
      (gpu->generation() != code->generation() || gpu->number < code->number)) {
    return mismatch(concat(" and later ", code->generation(), ".x GPUs"));
  }
  return Fit{std::nullopt, 2 * (gpu->number - code->number) + (is_plain ? 1 : 0)};
}

// NVIDIA does not document the two compiler libraries that the SDK calls. Loading them takes
// milliseconds, so that is spared for the releases in which both were seen.
bool is_known_to_have_compilers() {
  static const bool kIsKnown = [] {
    const Path file = "/sys/module/nvidia/version";
    try {
      const Secret version = is_there(file) ? read_file(file, 1 << 16) : Secret();
      return text_of(version).starts_with("580.") || text_of(version).starts_with("595.");
    } catch (const Failure&) {
      return false;
    }
  }();
  return kIsKnown;
}

bool compiles_in_memory(InputKind kind) {
  if (kind != InputKind::kPtx && kind != InputKind::kText) return false;
  return is_known_to_have_compilers() ||
         (has_ptx_compiler() && (kind == InputKind::kPtx || has_nvidia_compiler()));
}

Secret compile(const DriverInput& input, const Device& device) {
  std::optional<Secret> cubin;
  if (input.kind == InputKind::kPtx) {
    // A plain "sm_90" would refuse PTX that uses the features of sm_90a.
    const auto target = ptx_target(text_of(input.bytes));
    const bool is_specific = target && target->reach != Capability::Reach::kLater;
    cubin = compile_ptx(input.bytes, concat(device.architecture, is_specific ? "a" : ""));
  } else if (const auto ptx = compile_to_ptx(input.bytes, input.options, device.architecture)) {
    cubin = compile_ptx(*ptx, device.architecture);
  }
  if (!cubin) throw Refusal("one of the driver's compiler libraries is not installed");
  return std::move(*cubin);
}

constexpr DriverSetting kCache{"CUDA_CACHE_PATH", Override::kSetToFolder, "nvidia", ReadAt::kStart};

// Where the SDK makes every cubin itself, the user's cache is kept. An empty one costs each process
// 0.1 s, in which the driver compiles its own image kernels again.
bool gets_only_cubins() { return compiles_in_memory(InputKind::kText); }

}  // namespace
}  // namespace nvidia

constinit const Vendor kNvidia{
    .name = "nvidia",
    .drives = [](const Device& device) { return device.platform == "NVIDIA CUDA"; },
    .matching = {nvidia::architecture, nvidia::fit,
                 [](const Device& device) { return "nvidia:" + device.architecture; }},
    .disk = {.writes = Writes::kAllButMachineCode,
             .cache_settings = {&nvidia::kCache, 1},
             .own_folder = "nvidia",
             .libraries = "libnvidia-opencl nvopencl",
             .knows_all_caches = on_every_device,
             .needs_no_cache_settings = nvidia::gets_only_cubins},
    .compiling = {.translate =
                      [](ByteView module, const Device&) {
                        return translate_to_opencl_c(module, Dialect::nvidia);
                      },
                  .compiles_in_memory = nvidia::compiles_in_memory,
                  .compile = nvidia::compile,
                  .reloads_binary = true},
};

}  // namespace clpack::sdk
