#include "packer/compiler/driver_macros.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "packer/compiler/features.hpp"
#include "packer/compiler/macro_exceptions.hpp"
#include "packer/model/flags.hpp"
#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::packer {
namespace {

using Definitions = std::vector<Definition>;

Definition flag(bool is_defined) { return is_defined ? Definition("1") : Definition(); }

enum class MacroValue : uint8_t {
  One,
  OneIf32Bits,
  OneIf64Bits,
  Sixteen,
  AddressBits,
  Language,
  LowestInt,      // on other drivers, the value in clang's header
  UnknownFlag,    // undefined, or 1
  UnknownNumber,  // defined, with a value that differs between devices or releases
};

struct DriverMacros {
  std::string_view patterns;  // as in a shell
  std::string_view drivers;   // that define them; "*" is all
  MacroValue value;
};

// A driver that compiles for the host's processor has the macros of its system and instructions.
constexpr std::string_view kHostMacros =
    "__x86_64* __amd64* __i[3-6]86* __aarch64__ __arm__ __arm64* __ARM_* __thumb* __powerpc* "
    "__PPC* __ppc* __riscv* __loongarch* __s390* __MMX__ __SSE* __SSSE3__ __AVX* __FMA*__ __F16C__ "
    "__BMI* __POPCNT__ __LZCNT__ __AES__ __ALTIVEC__ __VSX__ _M_X64 _M_AMD64 _M_ARM64 __linux* "
    "__gnu_linux__ __unix* __FreeBSD__ _WIN32 _WIN64 __MINGW*";

constexpr auto kDriverMacros = std::to_array<DriverMacros>({
    {"__NV_CL_C_VERSION", "nvidia", MacroValue::Language},
    {"__NVPTX__ __PTX__", "nvidia", MacroValue::One},
    {"FP_ILOGBNAN", "nvidia", MacroValue::LowestInt},
    {"__AMD__ __AMDGPU__ __AMDGCN__ __HAS_FP64__", "amd", MacroValue::One},
    {"__APPLE__", "apple", MacroValue::One},
    {"__SPIR __SPIR__", "intel mesa", MacroValue::One},
    {"__SPIR64 __SPIR64__", "intel mesa", MacroValue::OneIf64Bits},
    {"__SPIR32 __SPIR32__", "intel mesa", MacroValue::OneIf32Bits},
    {"__SPIRV __SPIRV__ __SPIRV32* __SPIRV64* __CUDA_ARCH__", "", MacroValue::One},
    {"__OPTIMIZE__", "*", MacroValue::One},
    {"POCL_DEVICE_ADDRESS_BITS", "pocl", MacroValue::AddressBits},
    {"__SIZEOF_INT128__", "pocl nvidia amd", MacroValue::Sixteen},
    {kHostMacros, "pocl apple", MacroValue::UnknownFlag},
    {"__gfx*__ __GFX*__ __HAS_FMAF__ __HAS_LDEXPF__ __AMDGCN_CUMODE__", "amd",
     MacroValue::UnknownFlag},
    {"__AMDGCN_WAVEFRONT_SIZE*", "amd", MacroValue::UnknownNumber},
    {"CLANG_MAJOR LLVM_MAJOR LLVM_OLDER_THAN_*", "pocl", MacroValue::UnknownFlag},
    {"__ELF__", "pocl amd intel", MacroValue::UnknownFlag},
    {"__INTEL_LLVM_COMPILER", "intel", MacroValue::UnknownFlag},
    {"FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF", "*", MacroValue::UnknownFlag},
    {"__clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__ __VERSION__", "*",
     MacroValue::UnknownNumber},
    {"CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", "*", MacroValue::UnknownNumber},
});

const DriverMacros* find_driver_macro(const std::string& name) {
  const auto* row = std::ranges::find_if(
      kDriverMacros, [&](const DriverMacros& one) { return matches_any(one.patterns, name); });
  return row != kDriverMacros.end() ? row : nullptr;
}

Definitions definitions_of(const DriverMacros& row, const Machine& machine, int language) {
  const auto is_driver = [&](std::string_view driver) {
    return driver == "*" || machine.has(sdk::driver_feature(driver));
  };
  if (std::ranges::none_of(sdk::split(row.drivers, " "), is_driver)) {
    return row.value == MacroValue::LowestInt ? Definitions() : Definitions{std::nullopt};
  }
  switch (row.value) {
    case MacroValue::One:
      return {"1"};
    case MacroValue::OneIf32Bits:
      return {flag(machine.address_bits() == 32)};
    case MacroValue::OneIf64Bits:
      return {flag(machine.address_bits() == 64)};
    case MacroValue::Sixteen:
      return {"16"};
    case MacroValue::AddressBits:
      return {std::to_string(machine.address_bits())};
    case MacroValue::Language:
      return {std::to_string(language)};
    case MacroValue::LowestInt:
      return {"(-2147483647-1)"};
    case MacroValue::UnknownFlag:
      return {std::nullopt, "1"};
    case MacroValue::UnknownNumber:
      break;
  }
  // Each value that a version or a wave size is likely to be compared with, and a huge one.
  Definitions numbers = {"64", "2147483647"};
  for (int number = 0; number <= 32; ++number) numbers.emplace_back(std::to_string(number));
  return numbers;
}

template <class Has>
int newest_version(int language, const Has& has) {
  int newest = std::max(language < 200 ? 0 : language, kOpenClVersions[0]);
  for (const int version : kOpenClVersions) {
    if (version <= newest) continue;
    if (!has(version_feature(version))) break;
    newest = version;
  }
  return newest;
}

// With `extensions`, the manifest says which features are there.
std::optional<Definition> pinned_definition(const std::string& name, const Job& job, int language) {
  if (!job.extensions) return std::nullopt;
  const Features pinned = pinned_features(job);
  if (is_feature_macro(name, language)) {
    return flag(pinned.contains(feature_of_macro(name)));
  }
  if (name != "__OPENCL_VERSION__") return std::nullopt;
  int newest = language;
  for (const int version : kOpenClVersions) {
    if (pinned.contains(version_feature(version))) newest = version;
  }
  return std::to_string(newest);
}

bool is_named_like_a_feature(std::string_view name) { return is_feature_macro(name, 300); }

// What the specification and clang's own header say, before any driver's exceptions.
bool is_usually_defined(const std::string& macro, const Machine& machine, int language) {
  if (is_feature_macro(macro, language)) return machine.has(feature_of_macro(macro));
  return language == 200 &&
         (std::ranges::count(sdk::kOpenClC2Features, macro) > 0 ||
          sdk::is_one_of(macro, {"__opencl_c_images", "__opencl_c_read_write_images"}));
}

Definitions usual_definitions(const std::string& name, const Machine& machine, const Job& job) {
  const int language = language_of(job.flags);
  const auto has = [&](const std::string& feature) { return machine.has(feature); };
  if (is_named_like_a_feature(name)) {
    return {
        flag(driver_defines(name, is_usually_defined(name, machine, language), machine, language))};
  }
  if (name == "__OPENCL_VERSION__") {
    // NVIDIA's compiler gives the version of -cl-std in place of the device's.
    const bool is_language = has_language_flag(job.flags) && has(sdk::driver_feature("nvidia"));
    return {std::to_string(is_language ? language : newest_version(language, has))};
  }
  if (name == kLanguageMacro) {
    // The specification says 1.2. PoCL and NVIDIA take the newest language that the device has.
    const bool is_newest =
        (has(sdk::driver_feature("pocl")) || has(sdk::driver_feature("nvidia"))) &&
        newest_version(language, has) >= 300;
    return {is_newest ? "300" : "120"};
  }
  const Definitions usual = definitions_of(*find_driver_macro(name), machine, language);
  return usual == Definitions{"1"}
             ? Definitions{flag(driver_defines(name, true, machine, language))}
             : usual;
}

}  // namespace

bool matches_any(std::string_view patterns, const std::string& name) {
  return std::ranges::any_of(sdk::split(patterns, " "), [&](std::string_view pattern) {
    return pattern[0] == name[0] && fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
  });
}

MacroTable driver_macros(const Strings& names, const Job& job, const Machine& machine) {
  const int language = language_of(job.flags);
  MacroTable table;
  Strings open;
  for (const std::string& name : names) {
    if (job.defines.contains(name) || std::ranges::count(job.undefined, name) > 0) continue;
    if (const auto pinned = pinned_definition(name, job, language)) {
      table[name] = {*pinned};
    } else if (is_named_like_a_feature(name) || name == "__OPENCL_VERSION__" ||
               name == kLanguageMacro || find_driver_macro(name) != nullptr) {
      open.push_back(name);
    }
  }
  if (machine.own_macros && !open.empty()) table.merge(machine.own_macros(open, job));
  for (const std::string& name : open) {
    if (!table.contains(name)) table[name] = usual_definitions(name, machine, job);
  }
  return table;
}

}  // namespace clpack::packer
