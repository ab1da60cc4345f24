// Blocks, branches, loops and phis. block_order.hpp says why branches are gotos.
#include "sdk/translate/control_flow.hpp"

#include <algorithm>
#include <bit>

#include "sdk/translate/block_order.hpp"
#include "sdk/translate/constants.hpp"
#include "sdk/translate/instructions.hpp"

namespace clpack::sdk::translate {
namespace {

// Deeper loops are written with gotos. C99 promises 127 levels of blocks, and each loop takes two.
constexpr size_t kDeepestLoop = 60;

struct Block {
  uint32_t label = 0;
  std::vector<Instruction> instructions{};                  // the last one leaves the block
  std::vector<std::pair<uint32_t, uint32_t>> phi_inputs{};  // a successor's phi, and its value
  Instruction loop_merge{};                                 // of the loop that it is the header of
  size_t jumps = 0;  // the branches to it, less one that is known to fall into it
  bool is_open_loop = false;
};

// The hint of an OpLoopMerge. Every vendor's compiler knows this pragma, in every version.
Text unroll_pragma(const Instruction& merge) {
  constexpr uint32_t kUnroll = 0x1;
  constexpr uint32_t kDontUnroll = 0x2;
  constexpr uint32_t kPartialCount = 0x100;
  constexpr uint32_t kEarlierWithOperands = 0xf8;
  const uint32_t control = merge.operand_or(2, 0);
  if ((control & kDontUnroll) != 0) return "#pragma unroll 1\n";
  if ((control & kPartialCount) != 0) {
    const auto skipped = static_cast<size_t>(std::popcount(control & kEarlierWithOperands));
    return cat("#pragma unroll ", std::clamp(merge.operand(3 + skipped), 1U, 1U << 30U), '\n');
  }
  return (control & kUnroll) != 0 ? "#pragma unroll\n" : "";
}

class BlockWriter {
 public:
  BlockWriter(Scope& scope, const Function& function) : scope_(scope), function_(function) {
    uint32_t segment = 0;
    for (const Instruction instruction : function.body) {
      const Op opcode = instruction.opcode();
      // No expression is moved past a barrier, so that the driver keeps no more values across it
      // than the module does.
      if (opcode == Op::Label || opcode == Op::ControlBarrier) ++segment;
      if (opcode == Op::Label) {
        index_of_[instruction.operand(0)] = static_cast<uint32_t>(blocks_.size());
        blocks_.push_back({instruction.operand(0)});
      } else if (opcode != Op::Line && opcode != Op::NoLine) {
        scope.count_mentions(instruction, segment);
        blocks_.back().instructions.push_back(instruction);
        note_result_type(instruction);
      }
    }
    for (const Instruction& parameter : function.parameters) note_result_type(parameter);
  }

  void write_all() {
    using Step = BlockOrder::Step;
    const BlockOrder order = order_blocks(link_blocks());
    for (const Step& step : order.steps) {
      if (step.kind == Step::block) note_phis_and_hints(step.index, order.loop_of[step.index]);
    }
    size_t depth = 0;
    for (size_t i = 0; i < order.steps.size(); ++i) {
      const Step& step = order.steps[i];
      Block& block = blocks_[step.index];
      if (step.kind == Step::block) {
        next_ = i + 1 < order.steps.size() ? order.steps[i + 1].index : kNoBlock;
        if (next_ != kNoBlock && order.steps[i + 1].kind == Step::close_loop &&
            !blocks_[next_].is_open_loop) {
          next_ = kNoBlock;
        }
        if (!block.is_open_loop && block.jumps > 0) scope_.write_line('L', block.label, ":;");
        write_block(block);
      } else if (step.kind == Step::open_loop) {
        block.is_open_loop = ++depth <= kDeepestLoop;
        if (!block.is_open_loop) continue;
        scope_.write_line('L', block.label, ":;\n", unroll_pragma(block.loop_merge), "for(;;){");
      } else {
        --depth;
        if (std::exchange(block.is_open_loop, false)) scope_.write_line('C', block.label, ":;}");
      }
    }
  }

 private:
  // Only an instruction with a result starts with a type.
  void note_result_type(const Instruction& instruction) {
    if (instruction.operand_count() >= 2 && scope_.unit.types.contains(instruction.operand(0))) {
      result_types_[instruction.operand(1)] = instruction.operand(0);
    }
  }

  uint32_t index_of(uint32_t label) const {
    const auto found = index_of_.find(label);
    if (found == index_of_.end()) fail_malformed();
    return found->second;
  }

  // clang gives many switches such a block as their default. Written out as a return, it would be
  // one more way to leave the function without reaching its barriers.
  bool is_never_reached(uint32_t label) const {
    const std::vector<Instruction>& instructions = blocks_[index_of(label)].instructions;
    return instructions.size() == 1 && instructions[0].opcode() == Op::Unreachable;
  }

  // The words that one case takes in an OpSwitch. Its literal is as wide as the selector.
  size_t case_size(uint32_t selector) const {
    const auto found = result_types_.find(selector);
    const uint32_t type = found != result_types_.end()
                              ? found->second
                              : scope_.unit.module.definition(selector).operand(0);
    return scope_.unit.types[type].bits == 64 ? 3 : 2;
  }

  std::vector<uint32_t> targets(const Instruction& exit) const {
    if (exit.opcode() == Op::Branch) return {exit.operand(0)};
    if (exit.opcode() == Op::BranchConditional) {
      if (is_never_reached(exit.operand(1))) return {exit.operand(2)};
      if (is_never_reached(exit.operand(2))) return {exit.operand(1)};
      return {exit.operand(1), exit.operand(2)};
    }
    if (exit.opcode() != Op::Switch) return {};
    std::vector<uint32_t> labels;  // the default is last
    const size_t step = case_size(exit.operand(0));
    for (size_t i = 2; i < exit.operand_count(); i += step) {
      labels.push_back(exit.operand(i + step - 1));
    }
    const uint32_t otherwise = exit.operand(1);
    labels.push_back(is_never_reached(otherwise) && !labels.empty() ? labels.back() : otherwise);
    return labels;
  }

  // Gives the successors of each block, and counts its branches.
  std::vector<std::vector<uint32_t>> link_blocks() {
    std::vector<std::vector<uint32_t>> graph;
    for (const Block& block : blocks_) {
      if (block.instructions.empty()) fail_malformed();
      for (uint32_t& target : graph.emplace_back(targets(block.instructions.back()))) {
        target = index_of(target);
        ++blocks_[target].jumps;
      }
    }
    return graph;
  }

  void note_phis_and_hints(uint32_t index, uint32_t loop) {
    for (const Instruction& instruction : blocks_[index].instructions) {
      if (instruction.opcode() == Op::LoopMerge && loop != kNoBlock) {
        blocks_[loop].loop_merge = instruction;
      }
      if (instruction.opcode() != Op::Phi || !scope_.is_used(instruction.operand(1))) continue;
      for (size_t i = 2; i < instruction.operand_count(); i += 2) {
        blocks_[index_of(instruction.operand(i + 1))].phi_inputs.emplace_back(
            instruction.operand(1), instruction.operand(i));
      }
    }
  }

  // Each phi has a second variable, which its predecessors set. So phis can read each other, and
  // edges need no blocks of their own.
  void write_block(const Block& block) {
    for (size_t i = 0; i + 1 < block.instructions.size(); ++i) {
      const Operation op(scope_, block.instructions[i]);
      if (op.opcode() != Op::Phi) {
        translate_instruction(op);
      } else if (scope_.is_used(op.word(1))) {
        op.compute('p', op.word(1));
        write(scope_.skipped_declarations, op.type(), " p", op.word(1), ";\n");
      }
    }
    for (const auto& [phi, value] : block.phi_inputs) {
      scope_.write_line('p', phi, '=', scope_.value(value), ';');
    }
    leave_block(block.instructions.back());
  }

  // L<id> is a block's label. C<id> ends the body of the `for` that has this block as its header.
  Text jump(uint32_t label) const {
    return cat("goto ", blocks_[index_of(label)].is_open_loop ? 'C' : 'L', label, ';');
  }

  void leave_block(const Instruction& exit) {
    const Operation op(scope_, exit);
    const std::vector<uint32_t> labels = targets(exit);
    switch (op.opcode()) {
      case Op::Branch:
      case Op::BranchConditional:
        if (labels.size() > 1) scope_.write_line("if(", op[0], ')', jump(labels[0]));
        if (index_of(labels.back()) != next_) return scope_.write_line(jump(labels.back()));
        --blocks_[next_].jumps;
        return;
      case Op::Switch:
        return write_switch(op, labels);
      case Op::ReturnValue:
        return op.statement("return ", op[0]);
      case Op::Return:
      case Op::Unreachable: {
        const Type& type = scope_.unit.types[function_.definition.operand(0)];
        return op.statement("return ", type.kind == Op::TypeVoid ? "" : zero_of(scope_, type));
      }
      default:
        fail_malformed();
    }
  }

  void write_switch(const Operation& op, const std::vector<uint32_t>& labels) {
    const uint32_t bits = op[0].type->bits;
    const size_t step = case_size(op.word(0));
    scope_.write_line("switch(", bits == 64 ? "" : "(uint)", op[0], "){");
    for (size_t i = 0; i + 1 < labels.size(); ++i) {
      const size_t at = 2 + i * step;
      const uint64_t value = bits == 64 ? op.word(at) | uint64_t{op.word(at + 1)} << 32U
                                        : op.word(at) & ((uint64_t{1} << bits) - 1);
      scope_.write_line("case ", value, bits == 64 ? "ul:" : "u:", jump(labels[i]));
    }
    scope_.write_line("default:", jump(labels.back()), '}');
  }

  Scope& scope_;
  const Function& function_;
  std::vector<Block> blocks_;
  std::unordered_map<uint32_t, uint32_t> index_of_;
  std::unordered_map<uint32_t, uint32_t> result_types_;
  uint32_t next_ = kNoBlock;  // the block that control falls into
};

}  // namespace

void write_blocks(Scope& scope, const Function& function) {
  BlockWriter(scope, function).write_all();
}

}  // namespace clpack::sdk::translate
