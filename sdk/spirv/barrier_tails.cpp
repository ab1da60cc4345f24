#include "sdk/spirv/barrier_tails.hpp"

#include "sdk/base/wiped_containers.hpp"
#include "sdk/spirv/anchors.hpp"
#include "sdk/spirv/barriers.hpp"

namespace clpack::sdk::spirv {
namespace {

// What is known of the ways to a point in a function.
struct Arrival {
  uint32_t region = 0;      // a new number after each barrier, and where regions join
  bool has_forked = false;  // since that barrier
};

struct Join {
  Arrival arrival;
  bool joins_regions = false;
  std::vector<Instruction> forked_branches;  // the OpBranches to it whose way has forked
};

// One pass in the module's order. A branch backwards is to a block that is done, and has no effect.
class BarrierTails {
 public:
  explicit BarrierTails(ByteView module) : edit_(module), barriers_(module) {}

  void read(const Instruction& instruction) {
    anchors_.read(instruction);
    if (barriers_.is_barrier(instruction)) block_.arrival = {++regions_};
    switch (instruction.opcode()) {
      case Op::EntryPoint:
        kernels_.insert(instruction.operand(1));
        return;
      case Op::Function:
        function_ = instruction.operand(1);
        joins_ = decltype(joins_)();
        return;
      case Op::LoopMerge:  // Nothing may come between it and its branch.
        block_.arrival.has_forked = false;
        return;
      case Op::Label:
        return enter(instruction.operand(0));
      case Op::Return:
        if (kernels_.contains(function_)) return;  // PoCL adds a block before a kernel's exit
        [[fallthrough]];
      case Op::ReturnValue:
      case Op::Branch:
      case Op::BranchConditional:
      case Op::Switch:
        return leave(instruction);
      default:
        return;
    }
  }

  Secret result() const { return edit_.result(); }

 private:
  void enter(uint32_t label) {
    block_ = std::exchange(joins_[label], {});
    if (block_.joins_regions) block_.arrival = {++regions_};
  }

  void leave(const Instruction& branch) {
    for (const Instruction& earlier : std::exchange(block_.forked_branches, {})) {
      if (block_.joins_regions) anchors_.add_before(earlier, edit_);
    }
    const Op opcode = branch.opcode();
    if (opcode == Op::Branch) {
      Join& join = arrive_at(branch.operand(0));
      if (block_.arrival.has_forked) join.forked_branches.push_back(branch);
    } else if (opcode == Op::BranchConditional || opcode == Op::Switch) {
      block_.arrival.has_forked = true;
      // A case's value that equals a label at worst costs a needless anchor.
      for (size_t i = 1; i < branch.operand_count(); ++i) arrive_at(branch.operand(i));
    }
  }

  Join& arrive_at(uint32_t label) {
    Join& join = joins_.try_emplace(label, Join{block_.arrival, false, {}}).first->second;
    join.joins_regions |= join.arrival.region != block_.arrival.region;
    join.arrival.has_forked |= block_.arrival.has_forked;
    return join;
  }

  ModuleEdit edit_;
  Barriers barriers_;
  Anchors anchors_{Anchors::Access::kWrite};
  std::unordered_set<uint32_t> kernels_;
  WipedIdMap<Join> joins_;  // by label
  uint32_t function_ = 0;
  uint32_t regions_ = 0;
  Join block_;  // the one that is being read
};

}  // namespace

Secret with_one_tail_per_barrier(ByteView module) {
  BarrierTails tails(module);
  for (const Instruction instruction : Module(module)) tails.read(instruction);
  return tails.result();
}

}  // namespace clpack::sdk::spirv
