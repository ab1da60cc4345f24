// What every contestant does alike. It is run as `clpack-bench-NAME MODE PLAN`, and prints a line
// for each fact: "stamp NAME NANOSECONDS" on the system's monotonic clock, or "value NAME TEXT".
#pragma once

#include <CL/cl.h>

#include <map>
#include <string_view>

#include "tests/benchmark/contestants/plan.hpp"

namespace bench {

// Each contestant defines it.
void contest(const std::string& mode, const Plan& plan);

// Marks the end of a phase.
void stamp(std::string_view name);
void report(std::string_view name, const std::string& value);
void check(cl_int status, const char* call);

// The first device's context and queue. Like most products, it leaves cleaning up to the exit.
struct Session {
  Session();

  cl_program build_source(const ProgramPlan& program) const;
  cl_program build_binary(const ProgramPlan& program) const;

  // Creates every kernel, then runs the plan's first launch and reads its result.
  void finish(const Plan& plan, const std::vector<cl_program>& programs) const;

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

// Bursts of launches go in turn through OpenCL's exported functions ("layered") and straight to the
// driver ("direct"). So the ratio has the loader's own cost in it too.
void time_launches(const Session& session);

// A kernel with its arguments set.
class BoundKernel {
 public:
  BoundKernel(const Session& session, cl_program program, const Launch& launch);
  BoundKernel(const BoundKernel&) = delete;
  BoundKernel& operator=(const BoundKernel&) = delete;
  ~BoundKernel();

  // Where its buffers lie can change a kernel's time by half, so those compared must share them.
  void use_memory_of(const BoundKernel& other) const;

  void run() const;
  double sum_of_result() const;

 private:
  cl_mem new_memory(bool is_image);

  const Session& session_;
  const Launch& launch_;
  cl_kernel kernel_;
  std::vector<float> pixels_;
  std::map<cl_uint, cl_mem> memory_;  // by argument
  cl_mem result_ = nullptr;
  bool result_is_image_ = false;
};

}  // namespace bench
