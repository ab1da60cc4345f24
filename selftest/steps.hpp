// Gives one job to a worker, and judges its answer.
#pragma once

#include <chrono>
#include <optional>

#include "selftest/worker.hpp"

namespace clpack::selftest {

struct JobResult {
  std::optional<std::string> answer;
  std::string output;
  bool had_nothing_to_load = false;
  bool was_refused = false;  // the pack had code, and the load gave it up
  bool hung = false;
  std::string problem;  // empty if the worker ended well
};

JobResult run_job(const Job& job, std::chrono::seconds limit);

// The first element of two kernels' results that differs by more than rounding can explain.
std::optional<std::string> first_difference(std::string_view from_source, std::string_view packed);

}  // namespace clpack::selftest
