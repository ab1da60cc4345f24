// clpack-selftest: on each device, runs the test kernels from source and from each origin in a
// pack, searches the disk for what drivers have kept, and writes a report to send back.
#include <clpack/clpack.h>

#include <fstream>
#include <iostream>
#include <random>

#include "sdk/base/text.hpp"
#include "selftest/disk_search.hpp"
#include "selftest/steps.hpp"
#include "selftest/system.hpp"

namespace clpack::selftest {
namespace {

namespace fs = std::filesystem;
using sdk::concat;

constexpr std::array kPackedWays = {"native", "ptx", "spirv", "translated", "cache"};

constexpr const char* kUsage =
    R"(usage: clpack-selftest [-o REPORT] [--only KERNEL] [--timeout SECONDS]
                       [--pack FILE --trust FILE --key FILE]
Runs clpack's test kernels on each OpenCL device, and writes clpack-report.txt.
)";

struct Settings {
  fs::path report = fs::absolute("clpack-report.txt");
  std::string only;  // a kernel to run beside the canary; empty for all
  std::chrono::seconds timeout{180};
  PackFiles files;
};

std::optional<Settings> read_arguments(std::span<char*> words) {
  Settings settings;
  if (words.size() % 2 != 0) return std::nullopt;
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::string_view name = words[i];
    const char* value = words[i + 1];
    const auto path = [&] { return sdk::to_utf8(fs::absolute(value)); };
    const long seconds = std::strtol(value, nullptr, 10);
    if (name == "-o") {
      settings.report = fs::absolute(value);
    } else if (name == "--only" && kernel_sources().contains(value)) {
      settings.only = value;
    } else if (name == "--timeout" && seconds > 0 && seconds < 1'000'000) {
      settings.timeout = std::chrono::seconds(seconds);
    } else if (name == "--pack") {
      settings.files.pack = path();
    } else if (name == "--trust") {
      settings.files.signer = path();
    } else if (name == "--key") {
      settings.files.product_key = path();
    } else {
      return std::nullopt;
    }
  }
  return settings;
}

// Each line is written at once, so that a report survives a driver that takes the machine down.
class Report {
 public:
  explicit Report(const fs::path& path) : file_(path) {
    if (!file_) throw std::runtime_error("cannot write " + sdk::to_utf8(path));
  }

  // It goes to the terminal too.
  void line(const std::string& text) {
    std::cout << text << '\n' << std::flush;
    file_ << text << '\n' << std::flush;
  }

  void details(std::string_view text) {
    while (!text.empty()) file_ << "      " << sdk::take_line(text) << '\n';
    file_.flush();
  }

  void failure(const std::string& text) {
    ++failures_;
    line("  FAILED: " + text);
  }

  size_t failures() const { return failures_; }

 private:
  std::ofstream file_;
  size_t failures_ = 0;
};

class DeviceTest {
 public:
  DeviceTest(const Settings& settings, size_t device, Report& report)
      : settings_(settings), device_(device), report_(report) {}

  void run() {
    for (const auto& [program, source] : kernel_sources()) {
      if (settings_.only.empty() || sdk::is_one_of(program, {settings_.only, kCanaryProgram})) {
        test_program(program);
      }
    }
    if (!has_compared_canary_) report_.failure("the canary did not run from the pack");
  }

 private:
  JobResult run_way(const std::string& way, const std::string& program) {
    JobResult result = run_job({way, device_, program, settings_.files}, settings_.timeout);
    if (result.hung) given_up_.insert(way);
    return result;
  }

  void test_program(const std::string& program) {
    if (given_up_.contains(kFromSource)) return;
    const JobResult source = run_way(kFromSource, program);
    if (source.hung) return report_.failure(concat(program, " from source ", source.problem));
    if (!source.problem.empty()) {
      // That is no fault of clpack's: the device may lack halves or doubles.
      report_.line(concat("  ", program, ": left out, because from source it ", source.problem));
      return report_.details(source.output);
    }
    std::vector<std::string> same;
    for (const std::string way : kPackedWays) {
      // No product gets a translation where SPIR-V works, and the cache treats all programs alike.
      const bool is_needless = (way == "translated" && std::ranges::count(same, "spirv") != 0) ||
                               (way == "cache" && program != kCanaryProgram);
      if (!is_needless && !given_up_.contains(way) && matches(*source.answer, way, program))
        same.push_back(way);
    }
    if (same.empty()) return report_.failure(program + " gave its source's result from no origin");
    report_.line(concat("  ", program, ": the same from ", sdk::join(same, ", ")));
    has_compared_canary_ |= program == kCanaryProgram;
  }

  bool matches(const std::string& wanted, const std::string& way, const std::string& program) {
    const JobResult packed = run_way(way, program);
    // A product would get the translation, which is tried next.
    if (way == "spirv" && packed.was_refused) {
      report_.line(concat("  ", program, ": spirv was refused"));
      report_.details(packed.output);
      return false;
    }
    std::string problem = packed.problem;
    if (problem.empty() && packed.answer) {
      problem = first_difference(wanted, *packed.answer).value_or("");
    }
    if (!problem.empty()) report_.failure(concat(program, " from ", way, ": ", problem));
    // One load's report for each origin says which targets the device takes, and why not others.
    if (!problem.empty() || program == kCanaryProgram) report_.details(packed.output);
    return problem.empty() && !packed.had_nothing_to_load;
  }

  const Settings& settings_;
  size_t device_;
  Report& report_;
  std::set<std::string> given_up_;  // after one hang, or the test could take hours
  bool has_compared_canary_ = false;
};

void test_devices(const Settings& settings, Report& report) {
  const JobResult listed = run_job({kListDevices}, settings.timeout);
  const std::string descriptions = listed.answer.value_or("");
  const std::vector<std::string_view> devices = sdk::split(descriptions, "\f");
  if (!listed.problem.empty() || devices.empty()) {
    report.failure(listed.problem.empty() ? "this machine has no OpenCL device"
                                          : "listing the devices " + listed.problem);
    report.details(listed.output);
  }
  for (size_t device = 0; device < devices.size(); ++device) {
    std::string_view description = devices[device];
    report.line(concat("\nDevice ", device + 1, ": ", sdk::take_line(description)));
    report.details(description);
    DeviceTest(settings, device, report).run();
  }
}

void report_search(const DiskSearch& search, Report& report) {
  report.line(concat("\nDisk: read ", search.files_read, " files that have changed"));
  report.details("in " + sdk::join(search.folders, ", "));
  for (const fs::path& file : search.with_packed_canary) {
    report.failure("packed code was left in " + sdk::to_utf8(file));
  }
  if (search.with_packed_canary.empty()) report.line("  No file has the packed canary.");
  report.line(search.with_source_canary.empty()
                  ? "  No file has the one from source either: drivers keep nothing, or nothing "
                    "that this search can read."
                  : "  The search does find the one that was built from source.");
  for (const fs::path& file : search.with_source_canary) report.details(sdk::to_utf8(file));
}

// It is the workers' working folder, and so gets what drivers dump there.
class WorkFolder {
 public:
  WorkFolder() {
    if (!create_directory(path_)) throw std::runtime_error(sdk::to_utf8(path_) + " exists");
    permissions(path_, fs::perms::owner_all);
    current_path(path_);
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code error;
    current_path(path_.parent_path(), error);  // Windows does not remove a working folder.
    remove_all(path_, error);
  }

 private:
  fs::path path_ =
      absolute(fs::temp_directory_path() / concat("clpack-selftest-", std::random_device()()));
};

int run_self_test(const Settings& settings) {
  Report report(settings.report);
  report.line(concat("clpack ", clpack_version(), " self-test on ", system_name()));
  // Some file systems round times down.
  const auto start = fs::file_time_type::clock::now() - std::chrono::seconds(2);
  const WorkFolder folder;
  test_devices(settings, report);
  report_search(search_disk(driver_folders(), start, settings.report), report);
  report.line(report.failures() == 0
                  ? "\nResult: passed"
                  : concat("\nResult: FAILED, in ", report.failures(), " places"));
  std::cout << "Please send " << sdk::to_utf8(settings.report)
            << " to clpack's maintainers. It names your devices and some of your folders.\n";
  return report.failures() == 0 ? 0 : 1;
}

}  // namespace
}  // namespace clpack::selftest

int main(int count, char** words) try {
  namespace selftest = clpack::selftest;
  if (count == 2 && std::string_view(words[1]) == selftest::kWorkerFlag) {
    return selftest::run_worker();
  }
  const auto settings = selftest::read_arguments(std::span(words, count).subspan(1));
  if (settings) return selftest::run_self_test(*settings);
  std::cerr << selftest::kUsage;
  return 2;
} catch (const std::exception& error) {
  std::cerr << "clpack-selftest: " << error.what() << '\n';
  return 1;
}
