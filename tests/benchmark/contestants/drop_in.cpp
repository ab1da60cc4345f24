// Plain OpenCL calls on the drop-in. In the mode "launches", it also times what that adds to one.
#include <clpack/clpack.hpp>

#include "tests/benchmark/contestants/session.hpp"

namespace bench {
namespace {

const Plan* current_plan;

clpack_status open_planned_pack(clpack_pack** pack) {
  const auto keys = clpack::Keys::from_files(current_plan->signer, current_plan->product_key);
  return clpack_open_file(current_plan->pack.c_str(), keys.get(), nullptr, pack);
}

}  // namespace
}  // namespace bench

#define CLPACK_DROP_IN_PACKS bench::open_planned_pack
#include <clpack/drop_in.h>

namespace bench {
void contest(const std::string& mode, const Plan& plan) {
  current_plan = &plan;
  const Session session;
  if (mode == "launches") return time_launches(session);
  std::vector<cl_program> programs;
  programs.reserve(plan.programs.size());
  for (const ProgramPlan& program : plan.programs)
    programs.push_back(session.build_source(program));
  session.finish(plan, programs);
}

}  // namespace bench
