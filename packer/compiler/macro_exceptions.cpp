// Each row is what a real compiler answered. tests/e2e/test_driver_macros.py asks them again, and
// prints each macro that a row is missing for.
#include "packer/compiler/macro_exceptions.hpp"

#include <algorithm>
#include <array>

#include "packer/compiler/driver_macros.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// The features that tell a compiler's devices. They lack one that starts with !.
constexpr std::string_view kAmdCompiler = "driver:amd";
constexpr std::string_view kNvidiaCompiler = "driver:nvidia";
constexpr std::string_view kPoclCompiler = "driver:pocl";
constexpr std::string_view kMesaCompilers = "driver:mesa";
constexpr std::string_view kCloverCompiler = "driver:mesa !CL_VERSION_3_0";
constexpr std::string_view kRusticlCompiler = "driver:mesa CL_VERSION_3_0";
constexpr std::string_view kIntelCompilers = "driver:intel";
constexpr std::string_view kIntelGpuCompiler = "driver:intel !cl_intel_exec_by_local_thread";
constexpr std::string_view kIntelCpuCompiler = "driver:intel cl_intel_exec_by_local_thread";
constexpr std::string_view kIntelCpuCompilerBefore2026 =
    "driver:intel cl_intel_exec_by_local_thread !CL_VERSION_3_1";
constexpr std::string_view kIntelCpuCompilerFrom2026 =
    "driver:intel cl_intel_exec_by_local_thread CL_VERSION_3_1";

struct Languages {
  int first;
  int last;
};

constexpr Languages kAnyLanguage = {100, 300};
constexpr Languages kBefore2 = {100, 120};
constexpr Languages kBefore3 = {100, 200};
constexpr Languages kOnly2 = {200, 200};
constexpr Languages kOnly3 = {300, 300};
constexpr Languages kFrom2 = {200, 300};

enum class Macros : bool { kUndefined, kDefined };

struct MacroException {
  std::string_view compiler;
  Languages languages;
  Macros macros;
  std::string_view patterns;
};

// The header of these compilers' clang defines them for any SPIR target.
constexpr std::string_view kFromOldClangHeaders =
    "cl_ext_float_atomics cl_khr_extended_bit_ops cl_khr_integer_dot_product "
    "__opencl_c_integer_dot_product_* __opencl_c_ext_fp16_* __opencl_c_ext_fp32_*_add "
    "__opencl_c_ext_fp32_*_min_max";

constexpr auto kMacroExceptions = std::to_array<MacroException>({
    {kAmdCompiler, kAnyLanguage, Macros::kDefined, "cl_clang_storage_class_specifiers"},
    {kAmdCompiler, kBefore3, Macros::kDefined, "__opencl_c_int64"},
    {kAmdCompiler, kFrom2, Macros::kDefined, "cl_khr_mipmap_image cl_khr_mipmap_image_writes"},
    {kAmdCompiler, kBefore2, Macros::kUndefined, "cl_khr_depth_images cl_khr_subgroups"},
    {kAmdCompiler, kAnyLanguage, Macros::kUndefined,
     "cl_amd_assembly_program cl_amd_copy_buffer_p2p cl_amd_device_attribute_query "
     "cl_khr_gl_sharing cl_khr_image2d_from_buffer"},

    {kNvidiaCompiler, kAnyLanguage, Macros::kDefined,
     "cl_clang_storage_class_specifiers cl_khr_gl_sharing"},
    {kNvidiaCompiler, kFrom2, Macros::kDefined, "cl_khr_mipmap_image"},
    {kNvidiaCompiler, kOnly2, Macros::kUndefined, "__opencl_c_*"},
    {kNvidiaCompiler, kAnyLanguage, Macros::kUndefined,
     "cl_khr_device_uuid cl_khr_external_* cl_khr_pci_bus_info cl_khr_semaphore "
     "cl_nv_compiler_options cl_nv_copy_opts cl_nv_create_buffer cl_nv_device_attribute_query "
     "cl_nv_kernel_attribute cl_khr_gl_event"},
    {kNvidiaCompiler, kBefore2, Macros::kUndefined, "__opencl_c_int64"},

    {kPoclCompiler, kAnyLanguage, Macros::kDefined, "cl_khr_int64 __opencl_c_int64"},
    {kPoclCompiler, kAnyLanguage, Macros::kUndefined, "__opencl_c_ext_fp*_load_store"},
    {kPoclCompiler, kFrom2, Macros::kDefined, "cl_khr_depth_images"},

    {kMesaCompilers, kAnyLanguage, Macros::kDefined, "cles_khr_int64 __opencl_c_int64"},
    {kMesaCompilers, kAnyLanguage, Macros::kUndefined, "__OPTIMIZE__"},
    {kRusticlCompiler, kAnyLanguage, Macros::kUndefined, "__SPIR__"},
    {kRusticlCompiler, kBefore2, Macros::kDefined, "__opencl_c_named_address_space_builtins"},
    {"driver:mesa !__opencl_c_generic_address_space", kOnly3, Macros::kDefined,
     "__opencl_c_named_address_space_builtins"},
    {kCloverCompiler, kAnyLanguage, Macros::kDefined,
     "cl_amd_media_ops cl_amd_media_ops2 cl_clang_storage_class_specifiers cl_khr_3d_image_writes "
     "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"},
    {kCloverCompiler, kAnyLanguage, Macros::kUndefined,
     "cl_khr_extended_versioning cl_khr_il_program"},

    {kIntelCompilers, kBefore3, Macros::kDefined, "__opencl_c_int64"},
    {"driver:intel cl_khr_fp64 !CL_VERSION_3_1", kFrom2, Macros::kDefined,
     "__opencl_c_ext_fp64_*_add __opencl_c_ext_fp64_*_min_max"},
    {kIntelGpuCompiler, kBefore2, Macros::kDefined, "__opencl_c_images"},
    {kIntelGpuCompiler, kFrom2, Macros::kDefined, kFromOldClangHeaders},
    {kIntelGpuCompiler, kFrom2, Macros::kDefined,
     "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_*"},
    {kIntelGpuCompiler, kOnly2, Macros::kDefined,
     "__opencl_c_3d_image_writes __opencl_c_subgroups"},
    {kIntelCpuCompiler, kBefore2, Macros::kDefined,
     "__opencl_c_atomic_scope_* __opencl_c_named_address_space_builtins "
     "__opencl_c_work_group_collective_functions"},
    {kIntelCpuCompiler, kAnyLanguage, Macros::kUndefined,
     "cl_intel_concurrent_dispatch cl_intel_device_partition_by_names cl_intel_devicelib_assert "
     "cl_intel_exec_by_local_thread cl_intel_spirv_subgroups cl_intel_unified_shared_memory "
     "cl_khr_command_buffer* cl_khr_device_uuid cl_khr_icd cl_khr_il_program "
     "cl_khr_image2d_from_buffer cl_khr_spir cl_khr_spirv_linkonce_odr cl_khr_spirv_queries "
     "cl_khr_suggested_local_work_size __opencl_c_ext_fp[36]*_load_store"},
    {kIntelCpuCompilerFrom2026, kAnyLanguage, Macros::kUndefined, "__opencl_c_ext_fp*"},
    {kIntelCpuCompilerFrom2026, kOnly2, Macros::kDefined,
     "__opencl_c_integer_dot_product_* __opencl_c_intel_bfloat_*"},
    {kIntelCpuCompilerBefore2026, kBefore2, Macros::kUndefined,
     "cl_ext_float_atomics cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_subgroup_*"},
    {kIntelCpuCompilerBefore2026, kFrom2, Macros::kDefined, kFromOldClangHeaders},
    {kIntelCpuCompilerBefore2026, kFrom2, Macros::kDefined,
     "cl_khr_kernel_clock cl_khr_subgroup_rotate __opencl_c_kernel_clock_* "
     "__opencl_c_ext_image_raw10_raw12 "
     "__opencl_c_ext_image_unorm_int_2_101010"},
});

bool has_compiler(const Machine& machine, std::string_view compiler) {
  return std::ranges::all_of(sdk::split(compiler, " "), [&](std::string_view feature) {
    const bool must_lack = feature.starts_with('!');
    return machine.has(std::string(feature.substr(must_lack ? 1 : 0))) != must_lack;
  });
}

}  // namespace

// The machine is asked last, since each question can split the devices of a portable target.
bool driver_defines(const std::string& macro, bool is_usual, const Machine& machine, int language) {
  const auto applies = [&](const MacroException& row) {
    return (row.macros == Macros::kDefined) != is_usual && language >= row.languages.first &&
           language <= row.languages.last && matches_any(row.patterns, macro) &&
           has_compiler(machine, row.compiler);
  };
  return std::ranges::any_of(kMacroExceptions, applies) != is_usual;
}

}  // namespace clpack::packer
