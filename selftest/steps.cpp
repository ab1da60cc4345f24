#include "selftest/steps.hpp"

#include <cmath>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "sdk/base/text.hpp"
#include "selftest/system.hpp"

namespace clpack::selftest {
namespace {

// The file is removed, so that neither the next job nor the search of the disk finds it.
std::optional<std::string> take_file(const char* name) {
  std::optional<std::string> text;
  if (std::ifstream file{name, std::ios::binary}) {
    text.emplace(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  std::error_code still_open;
  std::filesystem::remove(name, still_open);
  return text;
}

float element(std::string_view results, size_t position) {
  float value = 0;
  std::memcpy(&value, &results[position * sizeof value], sizeof value);
  return value;
}

}  // namespace

JobResult run_job(const Job& job, std::chrono::seconds limit) {
  constexpr size_t kLongestOutput = 4000;
  std::ofstream(kJobFile, std::ios::binary) << job.encode();
  const std::optional<uint32_t> status = run_worker_process(limit);

  JobResult result;
  result.answer = take_file(kAnswerFile);
  result.output = take_file(kOutputFile).value_or("").substr(0, kLongestOutput);
  if (!status) {
    result.hung = true;
    result.problem = sdk::concat("hung for ", limit.count(), " s");
  } else if (*status == kNothingToLoad) {
    result.had_nothing_to_load = true;
  } else if (*status == kFailed || *status == kRefused) {
    result.was_refused = *status == kRefused;
    result.problem = "failed";
  } else if (*status != kAnswered || !result.answer) {
    result.problem = sdk::concat("crashed with status ", *status);
  }
  return result;
}

std::optional<std::string> first_difference(std::string_view from_source, std::string_view packed) {
  constexpr float kTolerance = 1e-5F;  // both relative and absolute
  if (from_source.size() != packed.size()) return "the results are cut short";
  for (size_t i = 0; i < packed.size() / sizeof(float); ++i) {
    const float wanted = element(from_source, i);
    const float got = element(packed, i);
    const bool is_near =
        std::isfinite(wanted) && std::abs(got - wanted) <= kTolerance * (1 + std::abs(wanted));
    if (is_near || got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
    std::ostringstream text;
    text << std::setprecision(9) << "element " << i << " is " << got << ", and " << wanted
         << " from source";
    return text.str();
  }
  return std::nullopt;
}

}  // namespace clpack::selftest
