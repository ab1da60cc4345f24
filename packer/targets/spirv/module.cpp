#include "packer/targets/spirv/module.hpp"

#include "packer/compiler/features.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/constants.hpp"

namespace clpack::packer {
namespace {

// clpack-llvm makes a specialization constant of each call of this function.
std::string specialization_constant(size_t position, const schema::ConstantT& constant) {
  return fmt::format(
      "__attribute__((overloadable)) {0} __spirv_SpecConstant(int, {0}); "
      "return __spirv_SpecConstant({1}, {2});",
      sdk::constant_type_name(constant.type), position,
      constant_expression(constant.type, constant.default_bits));
}

}  // namespace

Machine spirv_machine(Features features, uint32_t address_bits, std::string vendor_prefix) {
  // clang has no __int128 for SPIR-V, and in OpenCL C a long long is as wide.
  return {.triple = fmt::format("spirv{}-unknown-unknown", address_bits),
          .arguments = {"-D__int128=long long", "-D__int128_t=long long",
                        "-D__uint128_t=unsigned long long"},
          .features = std::move(features),
          .vendor_prefix = std::move(vendor_prefix),
          .open_constant = specialization_constant};
}

SpirvModule compile_spirv(const Compiler& compiler, const Job& job, const Machine& machine) {
  SpirvModule module =
      job.sources->is_spirv
          ? finish_spirv_file(sdk::bytes_of(job.sources->files.at(0).text), job,
                              machine.address_bits())
          : finish_compiled_spirv(compiler.compile(job, machine, protocol::Output::Spirv));
  // clang refuses most features that the device lacks. But its header always declares images, and a
  // .spv file never went through it.
  const Strings unmet = unmet_needs(module.needs, machine.features);
  for (const char* feature : {"__opencl_c_images", "cl_khr_fp64"}) {
    if (std::ranges::count(unmet, feature) > 0)
      throw LeftOut(sdk::concat("the device lacks ", feature));
  }
  return module;
}

}  // namespace clpack::packer
