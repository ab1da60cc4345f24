// The audit alone, as packing runs it. `clpack-bench-audit MANIFEST PLAN` prints its seconds on one
// thread for the plan's binaries.
#include "packer/audit/audit.hpp"

#include <chrono>
#include <cstdio>

#include "packer/plan/plan.hpp"
#include "packer/support/files.hpp"
#include "tests/benchmark/contestants/plan.hpp"

namespace packer = clpack::packer;

namespace {

std::chrono::duration<double> time_audit(const packer::ProgramPlan& program,
                                         const std::string& binary) {
  const packer::Sources sources = program.inputs.load();
  packer::Payload payload;
  payload.bytes = packer::read_bytes(binary);
  const auto start = std::chrono::steady_clock::now();
  packer::Audit(sources).leaks({}, payload);
  return std::chrono::steady_clock::now() - start;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("run this through scripts/benchmark");
    const packer::Manifest manifest = packer::read_manifest(arguments[1]);
    const packer::Plan plan(manifest, {"spirv"});
    std::chrono::duration<double> total{};
    for (const bench::ProgramPlan& wanted : bench::read_plan(arguments[2]).programs) {
      for (const packer::ProgramPlan& program : plan.programs()) {
        if (program.settings->name == wanted.name) total += time_audit(program, wanted.binary);
      }
    }
    std::printf("%f\n", total.count());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
