#include "packer/compiler/features.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

using FeaturePair = std::pair<std::string_view, std::string_view>;

// A macro, and the feature that it stands for.
constexpr std::array<FeaturePair, 3> kMacroAliases = {{
    {"__IMAGE_SUPPORT__", "__opencl_c_images"},
    {"__opencl_c_fp64", "cl_khr_fp64"},
    {"__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"},
}};

// clang refuses the first without the second.
constexpr std::array<FeaturePair, 5> kFeatureDependencies = {{
    {"cl_khr_3d_image_writes", "__opencl_c_images"},
    {"__opencl_c_read_write_images", "__opencl_c_images"},
    {"__opencl_c_pipes", "__opencl_c_generic_address_space"},
    {"__opencl_c_device_enqueue", "__opencl_c_generic_address_space"},
    {"__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables"},
}};

constexpr std::string_view kPortableFeatures =
    "cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_depth_images "
    "cl_khr_extended_bit_ops cl_khr_fp16 cl_khr_fp64 cl_khr_gl_msaa_sharing "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_mipmap_image cl_khr_mipmap_image_writes "
    "cl_khr_subgroup_ballot cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types "
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote "
    "cl_khr_subgroup_rotate cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
    "cl_ext_float_atomics cl_khr_subgroups cl_intel_subgroups cl_intel_subgroups_short "
    "cl_khr_integer_dot_product "
    "__opencl_c_integer_dot_product_input_4x8bit "
    "__opencl_c_integer_dot_product_input_4x8bit_packed "
    "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
    "__opencl_c_atomic_scope_all_devices __opencl_c_atomic_scope_device __opencl_c_device_enqueue "
    "__opencl_c_generic_address_space __opencl_c_images __opencl_c_int64 __opencl_c_pipes "
    "__opencl_c_program_scope_global_variables __opencl_c_read_write_images __opencl_c_subgroups "
    "__opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_global_atomic_min_max "
    "__opencl_c_ext_fp32_local_atomic_add __opencl_c_ext_fp32_local_atomic_min_max "
    "__opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_global_atomic_min_max "
    "__opencl_c_ext_fp64_local_atomic_add __opencl_c_ext_fp64_local_atomic_min_max "
    "__opencl_c_work_group_collective_functions";

bool is_extension_name(std::string_view name) {
  static const auto kPrefixes = sdk::split(
      "cl_khr_ cles_khr_ cl_ext_ cl_amd_ cl_APPLE_ cl_arm_ cl_img_ cl_intel_ cl_nv_ cl_pocl_ "
      "cl_qcom_ cl_clang_ cl_exp_",
      " ");
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

// Each feature under all its names, without those that lack what they depend on.
Features consistent_features(Features features) {
  for (const auto& [macro, feature] : kMacroAliases) features.erase(std::string(macro));
  for (const auto& [feature, needed] : kFeatureDependencies) {
    if (!features.contains(needed)) features.erase(std::string(feature));
  }
  for (const auto& [macro, feature] : kMacroAliases) {
    if (features.contains(feature)) features.emplace(macro);
  }
  return features;
}

}  // namespace

std::string version_feature(int version) {
  return fmt::format("CL_VERSION_{}_{}", version / 100, version / 10 % 10);
}

const Features& portable_features() {
  static const std::vector<std::string_view> kNames = sdk::split(kPortableFeatures, " ");
  static const Features kFeatures(kNames.begin(), kNames.end());
  return kFeatures;
}

bool is_portable_feature(std::string_view feature) {
  return feature.starts_with("CL_VERSION_") || portable_features().contains(feature);
}

// Before OpenCL C 3.0 the language alone decides the __opencl_c_ macros.
bool is_feature_macro(std::string_view name, int language) {
  return is_extension_name(name) || name == "__IMAGE_SUPPORT__" ||
         (language >= 300 && name.starts_with("__opencl_c_"));
}

std::string feature_of_macro(std::string_view macro) {
  const auto* const alias = std::ranges::find(kMacroAliases, macro, &FeaturePair::first);
  return std::string(alias != kMacroAliases.end() ? alias->second : macro);
}

Features pinned_features(const Job& job) {
  Features pinned;
  for (const std::string& name : job.extensions.value_or(Strings())) {
    pinned.insert(feature_of_macro(name));
  }
  return pinned;
}

Strings feature_arguments(Features features, int language) {
  features = consistent_features(std::move(features));
  if (language < 120) features.erase("cl_khr_gl_msaa_sharing");  // whose types need 1.2
  Strings arguments;
  std::string enabled = "-cl-ext=-all,+__opencl_c_images";  // clang's header needs images
  for (const std::string& name : features) {
    if (is_extension_name(name) || name.starts_with("__opencl_c_")) enabled += ",+" + name;
    if (is_feature_macro(name, language)) arguments.push_back("-D" + name);
  }
  arguments.insert(arguments.end(), {"-Xclang", enabled});
  return arguments;
}

Strings unmet_needs(const Strings& needs, const Features& features) {
  const auto is_there = [&](std::string_view name) {
    return features.contains(name) || features.contains(feature_of_macro(name));
  };
  Strings unmet;
  for (const std::string& need : needs) {
    if (std::ranges::none_of(sdk::split(need, "|"), is_there)) unmet.push_back(need);
  }
  return unmet;
}

}  // namespace clpack::packer
