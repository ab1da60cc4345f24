// One pass over a module, so that the rest of the translator can look things up by id.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "sdk/spirv/reader.hpp"

namespace clpack::sdk::translate {

using spirv::fail_malformed;
using spirv::Instruction;
using spirv::Op;
using spirv::StorageClass;

struct Decorations {
  uint32_t alignment = 0;
  uint32_t alignment_id = 0;  // the constant that `alignment` is read from, if any
  std::optional<uint32_t> rounding;
  std::optional<spirv::BuiltIn> built_in;
  bool saturates = false;
  bool no_signed_wrap = false;
  bool is_packed = false;
  bool is_by_value = false;
  bool is_restrict = false;
  bool is_volatile = false;
};

struct Function {
  Instruction definition;
  std::vector<Instruction> parameters;
  spirv::Instructions body;       // from its first label up to OpFunctionEnd
  std::vector<uint32_t> callees;  // one for each call
};

struct EntryPoint {
  uint32_t function = 0;
  std::string_view name;
};

enum class InstructionSet { opencl, debug_info, other };

class ModuleIndex {
 public:
  explicit ModuleIndex(ByteView bytes);

  // Of a constant or a variable outside all functions; else an OpNop.
  Instruction definition(uint32_t id) const;
  const Decorations& decorations(uint32_t id) const;
  const Function& function(uint32_t id) const;
  InstructionSet instruction_set(uint32_t id) const;
  std::span<const Instruction> execution_modes(uint32_t function) const;

  // The bits of a scalar constant; nothing for any other id.
  std::optional<uint64_t> constant_bits(uint32_t id) const;

  std::vector<Instruction> types;      // in the module's order
  std::vector<Instruction> variables;  // likewise
  std::vector<EntryPoint> entry_points;
  std::map<uint32_t, std::string_view> exports;  // a library's entry points, by function
  uint32_t source_version = 0;  // of the OpenCL C that it was compiled from: 102000 is 1.2
  bool computes_with_half = false;
  bool has_optional_fma = false;  // see spirv/optional_fma.hpp

  bool is_from_opencl_c_1() const { return source_version != 0 && source_version < 200000; }

 private:
  void read_global(const Instruction& instruction);
  void define(uint32_t id, const Instruction& instruction);
  void decorate(const Instruction& instruction);
  void decorate_like_group(uint32_t id, uint32_t group);
  void resolve_alignment_ids();

  ByteView bytes_;
  std::vector<uint32_t> offsets_;  // of each id's definition, in words
  std::unordered_map<uint32_t, Decorations> decorations_;
  std::unordered_map<uint32_t, Function> functions_;
  // A struct, because GCC exports a container of a bare enum from a product that links statically.
  struct Import {
    InstructionSet set;
  };
  std::unordered_map<uint32_t, Import> instruction_sets_;
  std::unordered_map<uint32_t, std::vector<Instruction>> modes_;
};

}  // namespace clpack::sdk::translate
