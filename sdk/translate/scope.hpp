// The values of one function, and the statements written for it so far.
#pragma once

#include <set>

#include "sdk/translate/types.hpp"

namespace clpack::sdk::translate {

// What an id stands for in the text.
struct Value {
  const Type* type = nullptr;
  Text text{};  // can stand as any operator's operand, and has no side effect

  WipedVector<Text> lanes{};              // of a vector whose `text` is a literal of these
  Text sampler{};                         // of a sampled image, whose `text` is the image
  uint32_t base_variable = 0;             // the module's variable whose first byte this points to
  uint32_t pipe_parameter = 0;            // the parameter that this pipe is
  std::string_view work_item_function{};  // gives the components of a built-in vector
  bool is_built_in_address = false;       // then `text` is the value that a load gives
  bool is_variable = false;               // `text` is a variable that holds nothing else
};

inline void write_part(Text& text, const Value& value) { text += value.text; }

// What all of a module's functions share.
struct Unit {
  Unit(ByteView bytes, Dialect wanted)
      : dialect(wanted), module(bytes), output(module, bytes), types(module, output) {}

  Dialect dialect;
  ModuleIndex module;
  Output output;
  Types types;

  // OpenCL C declares local memory in kernels alone, so each function is passed the variables that
  // it and its callees use. A function is listed once it is written.
  std::unordered_map<uint32_t, std::set<uint32_t>> local_variables;

  // Pipes cannot be cast, so each such parameter takes its type from its uses.
  std::unordered_map<uint32_t, std::string> packet_types;

  // How deeply the constant being written is nested. Each initializer has a scope of its own, so
  // this cannot be counted in Scope.
  size_t constant_depth = 0;
};

class Scope {
 public:
  explicit Scope(Unit& owner) : unit(owner) {}

  // Call for each instruction before any is translated. A segment is a run of instructions that
  // ends with its block, or at a barrier.
  void count_mentions(const Instruction& instruction, uint32_t segment);
  bool is_used(uint32_t id) const;
  bool is_used_once_nearby(uint32_t id) const;

  const Value& value(uint32_t id);
  const Value& define(uint32_t id, Value value);

  // Declares v<id>, and makes it the id's value.
  const Value& define_variable(uint32_t id, const Type& type);

  template <class... Parts>
  void write_line(const Parts&... parts) {
    const size_t before = statements.size();
    write(statements, parts..., '\n');
    unit.output.charge(statements.size() - before);
  }

  Unit& unit;
  std::set<uint32_t> local_variables;
  std::set<uint32_t> null_variables;  // opcodes of the event-like types that zero_of has seen
  WipedIdMap<Value> stored_handles;   // what each variable of an image or sampler type holds
  Text declarations;                  // of variables that are initialized, or in memory
  Text skipped_declarations;          // of all others: a goto jumps over these, see functions.cpp
  Text statements;

 private:
  // A literal that equals an id counts as a mention of it, which at worst costs a needless
  // variable.
  struct Mentions {
    uint32_t count = 0;
    uint32_t segment = 0;
    bool in_several_segments = false;
  };

  WipedIdMap<Mentions> mentions_;
  WipedIdMap<Value> values_;
};

// The instruction that is being translated, with the ways to give its result. `op[i]` is the value
// of operand i. An OpSpecConstantOp appears as the instruction inside it.
class Operation {
 public:
  Operation(Scope& owner, const Instruction& instruction);

  Op opcode() const;
  size_t count() const { return instruction_.operand_count() - (is_constant_ ? 1 : 0); }
  uint32_t word(size_t index) const;
  uint32_t word_or(size_t index, uint32_t absent) const {
    return index < count() ? word(index) : absent;
  }

  const Type& type() const { return unit.types[word(0)]; }  // of the result
  const Decorations& decorations() const { return unit.module.decorations(word(1)); }
  const Value& operator[](size_t index) const { return scope.value(word(index)); }
  std::optional<uint64_t> constant(size_t index) const {
    return unit.module.constant_bits(word(index));
  }

  // The result is an expression without side effects, which may move to where it is used.
  template <class... Parts>
  void yield(const Parts&... parts) const {
    yield_expression(cat('(', parts..., ')'));
  }

  // The same for a vector of these components.
  void yield_lanes(WipedVector<Text> lanes) const;

  // The result is computed here, once.
  template <class... Parts>
  void compute(const Parts&... parts) const {
    if (type().kind == Op::TypeVoid || !(is_constant_ || scope.is_used(word(1)))) {
      return statement(parts...);
    }
    if (is_constant_) return yield(parts...);
    statement(result_variable(), '=', parts...);
  }

  // The result is `value`, wherever it is used.
  void alias(Value value) const;

  // For a result that statements fill in.
  const Value& result_variable() const;

  template <class... Parts>
  void statement(const Parts&... parts) const {
    scope.write_line(parts..., ';');
  }

  Scope& scope;
  Unit& unit;

 private:
  void yield_expression(Text text, WipedVector<Text> lanes = {}) const;

  Instruction instruction_;
  bool is_constant_;
};

}  // namespace clpack::sdk::translate
