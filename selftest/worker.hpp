// The self-test's child process. It alone calls OpenCL, for one job, so a driver that crashes or
// hangs costs only that job. Parent and child share their working folder.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clpack::selftest {

constexpr const char* kWorkerFlag = "--worker";
constexpr const char* kJobFile = "job";
constexpr const char* kAnswerFile = "answer";  // the results, or the devices' descriptions
constexpr const char* kOutputFile = "output";  // all that the worker and its driver print

// Any other exit status is the driver's doing.
enum WorkerStatus { kAnswered = 0, kNothingToLoad = 40, kFailed = 41, kRefused = 42 };

constexpr const char* kCanaryProgram = "canary";
constexpr const char* kPackedCanary = "clpack_canary_packed";
constexpr const char* kSourceCanary = "clpack_canary_source";

constexpr const char* kListDevices = "devices";
constexpr const char* kFromSource = "source";

// The pack to test in place of the built-in one, if any.
struct PackFiles {
  std::string pack{};
  std::string signer{};
  std::string product_key{};
};

struct Job {
  std::string way;  // kListDevices, kFromSource, or the name of an origin in the pack
  size_t device = 0;
  std::string program{};
  PackFiles files{};

  std::string encode() const;
  static Job decode(std::string_view text);
};

// By the names of their programs.
const std::map<std::string, std::string>& kernel_sources();

WorkerStatus run_worker();

}  // namespace clpack::selftest
