// The last step for every module: validating it, and reading what the index must say of it.
#include <malloc.h>

#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "packer/model/payload.hpp"
#include "packer/support/messages.hpp"
#include "packer/targets/spirv/module.hpp"
#include "packer/targets/spirv/strip.hpp"

namespace clpack::packer {
namespace {

using sdk::spirv::Instruction;
using sdk::spirv::Op;

void validate_spirv(const SpirvWords& words) {
  std::string messages;
  spvtools::SpirvTools validator(SPV_ENV_UNIVERSAL_1_6);
  validator.SetMessageConsumer(collect_spirv_messages(messages));
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);  // which take longer than the checks
  if (!validator.Validate(words.data(), words.size(), options)) {
    throw CompileError("the SPIR-V is not valid: " + shortened(messages));
  }
  // The validator has freed small blocks of ten times the module's size, which malloc would keep.
  constexpr size_t kWordsOfLargeModule = size_t{1} << 20;
  if (words.size() >= kWordsOfLargeModule) ::malloc_trim(0);
  if (!sdk::spirv::starts_with_module(bytes_of(words))) fail("the SPIR-V is not little-endian");
}

uint32_t address_bits_of(const SpirvWords& words) {
  for (const Instruction model : instructions_of(words)) {
    if (model.opcode() != Op::MemoryModel) continue;
    if (!model.has(1, spv::MemoryModel::OpenCL)) fail("the SPIR-V is for graphics, not for OpenCL");
    return model.has(0, spv::AddressingModel::Physical64) ? 64 : 32;
  }
  fail("the SPIR-V has no memory model");
}

SpirvModule with_words(Module module, const SpirvWords& words) {
  const ByteView bytes = bytes_of(words);
  module.bytes.assign(bytes.begin(), bytes.end());
  return {std::move(module), sdk::spirv::Module(bytes).version(), spirv_needs(bytes),
          address_bits_of(words)};
}

}  // namespace

SpirvModule finish_compiled_spirv(Module compiled) {
  const SpirvWords words = words_of(compiled.bytes);
  validate_spirv(words);
  return with_words(std::move(compiled), words);
}

SpirvModule finish_spirv_file(ByteView file, const Job& job, uint32_t address_bits) {
  if (job.argument_info && job.sources && job.sources->is_spirv) {
    fail("argument_info needs OpenCL C: a .spv file has no type names");
  }
  if (file.empty() || file.size() % sizeof(uint32_t) != 0) {
    fail("the file is not SPIR-V, which is made of 4-byte words: it has {} bytes", file.size());
  }
  const SpirvWords original = words_of(file);
  validate_spirv(original);
  if (const uint32_t bits = address_bits_of(original); bits != address_bits) {
    throw LeftOut(fmt::format("the SPIR-V has {}-bit addresses; compile it for {}", bits,
                              address_bits == 64 ? "spir64" : "spir"));
  }
  const SpirvWords words = strip_spirv_names(original, job);
  validate_spirv(words);

  std::set<std::string> names;
  for (const auto& [id, name] : spirv_entry_points(words)) names.emplace(name);
  Module module{{}, kernel_set_of({names.begin(), names.end()}), {}, job.flags};
  for (const Instruction mode : instructions_of(words)) {
    if (mode.opcode() == Op::ExecutionMode && mode.has(1, spv::ExecutionMode::LocalSize)) {
      module.local_sizes.push_back({mode.operand(2), mode.operand(3), mode.operand(4)});
    }
  }
  return with_words(std::move(module), words);
}

}  // namespace clpack::packer
