// OpenCL with no library: from source, or from binaries in files.
#include <fstream>

#include "tests/benchmark/contestants/session.hpp"

namespace bench {
namespace {

void save_binary(cl_program program, const std::string& path) {
  size_t size = 0;
  check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
        "clGetProgramInfo");
  std::string binary(size, '\0');
  char* bytes = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes),
                         nullptr),
        "clGetProgramInfo");
  std::ofstream(path, std::ios::binary) << binary;
}

}  // namespace

// The modes are "idle", "launches", "source", "binary" and "save".
void contest(const std::string& mode, const Plan& plan) {
  if (mode == "idle") return;
  const Session session;
  if (mode == "launches") return time_launches(session);
  std::vector<cl_program> programs;
  for (const ProgramPlan& program : plan.programs) {
    programs.push_back(mode == "binary" ? session.build_binary(program)
                                        : session.build_source(program));
    if (mode == "save") save_binary(programs.back(), program.binary);
  }
  session.finish(plan, programs);
}

}  // namespace bench
