// A cl_program of the drop-in's own. The application holds it in place of the driver's, which
// exists only once a build has loaded it from a pack. So no driver sees the text, or a stand-in.
#pragma once

#include <atomic>
#include <mutex>

#include "sdk/dropin/call_results.hpp"
#include "sdk/dropin/device_build.hpp"
#include "sdk/dropin/dispatch.hpp"
#include "sdk/dropin/packs.hpp"
#include "sdk/load/loaded_programs.hpp"

namespace clpack::sdk::drop_in {

// Functions throw CallError for a wrong argument. Any number of threads may use one program.
class Program {
 public:
  struct Release {
    void operator()(Program* program) const { program->release(); }
  };
  using Reference = std::unique_ptr<Program, Release>;

  // A kernel's reference to its program. OpenCL refuses a build while there is one.
  struct Detach {
    void operator()(Program* program) const;
  };
  using Attachment = std::unique_ptr<Program, Detach>;

  // Each gives a new program with one reference.
  static Program* from_text(cl_context context, std::string text, LeadingDefines defines);
  static Program* from_binaries(cl_context context, std::vector<DeviceBuild> builds);

  // Null unless `handle` is one of the drop-in's programs.
  static Program* of(cl_program handle);
  cl_program handle() { return reinterpret_cast<cl_program>(&object_); }

  cl_context context() const { return context_; }
  const std::string& text() const { return text_; }

  void retain() { ++references_; }
  void release();
  void on_release(clpack_program_callback callback, void* user);

  // No devices means all. Each gives the call's result.
  cl_int build(DeviceList devices, const std::string& options);
  cl_int compile(DeviceList devices, const std::string& options,
                 std::vector<SourceUnit::Header> headers);

  // The work of clLinkProgram, where at least one input is the drop-in's. The result is the
  // driver's own program if it had to be linked from source.
  static cl_program link(cl_context context, DeviceList devices, const std::string& options,
                         std::span<const cl_program> inputs, cl_int* error);

  // The driver's program, to make kernels from, is valid for as long as an attachment lasts.
  Attachment attach();
  cl_program executable() const;

  cl_int info(cl_program_info name, const InfoOutput& output) const;
  cl_int build_info(cl_device_id device, cl_program_build_info name,
                    const InfoOutput& output) const;

  // Of the load that gave the executable. Null if there was none, or the driver built the text.
  std::shared_ptr<const Report> report() const;
  DeviceBuild build_on(cl_device_id device) const;
  std::vector<DeviceBuild> builds() const;
  bool driver_has_text() const;

 private:
  enum class Origin { kText, kBinaries, kLink };

  Program(cl_context context, Origin origin, std::vector<DeviceBuild> builds);
  ~Program();

  size_t position_of(cl_device_id device) const;
  Builds builds_on(DeviceList devices);

  cl_int run_build(DeviceList devices, const SourceUnit& unit, cl_program_binary_type type);
  cl_int build_from_packs(const Builds& builds, const SourceUnit& unit);
  cl_int build_from_text(const Builds& builds);
  void load();
  void mark_failed(DeviceBuild& build) const noexcept;
  void fail_everywhere() noexcept;

  // A loader finds an object's functions through its first word, so even a loader without layers
  // sends this program's calls to the drop-in.
  struct Object {
    const clpack_hook* dispatch;
    Program* program;
  } object_{hook_table(), this};

  cl_context context_;
  Origin origin_;
  std::string text_;
  std::optional<LeadingDefines> defines_;
  std::vector<cl_device_id> devices_;
  std::atomic<cl_uint> references_ = 1;

  mutable std::mutex mutex_;         // for all below
  std::vector<DeviceBuild> builds_;  // one for each of `devices_`
  std::unique_ptr<_cl_program, ReleaseWatchedProgram> driver_;
  bool driver_has_text_ = false;  // no pack had the build, so `driver_` answers all queries
  std::shared_ptr<const Report> report_;
  size_t attachment_count_ = 0;
  std::vector<std::pair<clpack_program_callback, void*>> release_callbacks_;
};

// Every device of the context if `devices` is empty. Throws CallError.
std::vector<cl_device_id> devices_or_all(cl_context context, DeviceList devices);

}  // namespace clpack::sdk::drop_in
