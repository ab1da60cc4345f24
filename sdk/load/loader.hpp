#pragma once

#include "sdk/base/failure.hpp"
#include "sdk/load/callers.hpp"
#include "sdk/load/loaded_programs.hpp"
#include "sdk/load/report.hpp"
#include "sdk/load/steps.hpp"

namespace clpack::sdk {

// The attempt that succeeded, and its result.
struct Loaded : Built {
  Attempt attempt;
};

// The whole of a load for one group of devices: tries each candidate until the driver takes one,
// and tells the report about all of them. Throws Failure if none is left.
Loaded load_on(const LoadTask& task, Report& report);

// Makes one program of the binaries that were loaded for each of its devices.
ProgramHandle join_binaries(cl_context context, DeviceList devices,
                            std::span<const ByteView> binaries, const std::string& options);

// Loads programs of one pack for the same devices. Any number of threads may use it.
class Loader {
 public:
  Loader(const Pack& pack, cl_context context, DeviceList devices, const LoadSettings& settings);

  ProgramHandle load(std::string_view name, std::string_view options, Report& report) const {
    return logged(name, options, report, [&] { return load_program(name, options, report); });
  }

  // Builds a text with the libraries that it calls, of which it has at least one.
  ProgramHandle load_caller(library::Caller caller, Report& report) const {
    return logged("", "", report, [&] { return build_caller(std::move(caller), report); });
  }

  // For the first device.
  KernelHandle load_kernel(std::string_view name, const std::string& kernel,
                           std::string_view options, Report& report) const {
    return logged(name, options, report,
                  [&] { return find_or_load_kernel(name, kernel, options, report); });
  }

  // Fills the report with what a load would try first.
  void query(std::string_view name, std::string_view options, Report& report) const;

 private:
  // Gives the result of `load`, or its failure, after it has gone into the support log.
  template <class Load>
  std::invoke_result_t<Load> logged(std::string_view name, std::string_view options,
                                    const Report& report, Load load) const {
    try {
      auto result = load();
      log_load(name, options, report, nullptr);
      return result;
    } catch (const Failure& failure) {
      log_load(name, options, report, &failure);
      throw;
    }
  }
  void log_load(std::string_view name, std::string_view options, const Report& report,
                const Failure* failure) const noexcept;

  ProgramHandle load_program(std::string_view name, std::string_view options, Report& report) const;
  ProgramHandle build_caller(library::Caller caller, Report& report) const;
  KernelHandle find_or_load_kernel(std::string_view name, const std::string& kernel,
                                   std::string_view options, Report& report) const;
  LoadTask task_for(const Request& request, const DeviceGroup& group) const {
    return {pack_, request, context_, group, settings_};
  }
  ProgramHandle load_request(const Request& request, const CallerRequest* caller,
                             Report& report) const;
  ProgramHandle join_groups(const std::vector<Loaded>& parts, const std::string& options) const;

  const Pack& pack_;
  cl_context context_;
  std::vector<DeviceGroup> groups_;
  LoadSettings settings_;
};

}  // namespace clpack::sdk
