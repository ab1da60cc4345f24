#pragma once

#include "sdk/cache/folder_build.hpp"
#include "sdk/load/pack.hpp"
#include "sdk/load/report.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::sdk {

struct KnownDevice {
  cl_device_id id = nullptr;
  Device identity;
};

struct LoadSettings {
  uint32_t origins = 0;  // clpack_origin bits; 0 allows all
  bool keep_build_log = false;
  bool fill_cache = false;      // however long the driver takes, and fail if it cannot be written
  bool offer_programs = false;  // to later calls of load_kernel

  bool allows(clpack_origin origin) const { return origins == 0 || (origins & origin) != 0; }
};

// Asks a walk for a build of one kernel, in place of the whole program.
struct OneKernel {
  std::string_view name;
  // Given the sizes of the cut module and of the whole one.
  std::function<bool(size_t, size_t)> is_worth_cutting;
};

// One device's way through a request's candidates: native, then the cache, then portable forms.
// It tells the report about each one that it passes.
class DeviceWalk {
 public:
  DeviceWalk(const Pack& pack, const Request& request, const KnownDevice& device, size_t position,
             const LoadSettings& settings, Report& report, const OneKernel* one_kernel = nullptr);

  // Moves to the first step that has something for the driver, and reads it. Throws if none is
  // left.
  Secret read_payload();

  // Moves to the same step, and reads nothing.
  void find_payload();

  // These describe the current step.
  const schema::Entry& entry() const { return *steps_[current_].entry; }
  clpack_origin origin() const { return steps_[current_].origin; }
  std::optional<std::string_view> single_kernel() const;  // if the payload was cut down to it
  schema::Form form() const;                              // of what read_payload gave
  bool gives_text() const;  // read_payload gave OpenCL C, translated from that form
  std::string_view replay() const { return view(pack_.index().settings(entry()).replay()); }
  std::string text_options() const;  // the build options for OpenCL C, in place of replay()
  bool is_on_cache() const { return steps_[current_].origin == CLPACK_ORIGIN_CACHE; }
  cl_device_id device() const { return device_.id; }

  // Throws Refusal if the build that has just succeeded must not be used.
  void check_build() const;

  // The driver has refused the step; the walk moves on.
  void refuse(std::string_view why);

  // The driver has taken the step; the report says so, and lists the rest as not needed.
  void choose();

  // Keeps what the driver compiles for later starts. `program` has been built from the chosen step.
  void fill_cache(cl_program program);

 private:
  struct Step {
    const schema::Entry* entry;
    clpack_origin origin;
    bool is_single_kernel = false;
    bool leaves_assembling_to_driver = false;
  };

  void note(const Step& step, clpack_outcome outcome, std::string reason);
  void skip(std::string reason);
  void stop_at_next_allowed();
  Secret read_from_cache(Secret entry);
  Secret read_from_pack();
  void cut_if_worthwhile(Secret& module);
  Secret translate(ByteView module);
  void store_in_cache(cl_program program);
  Digest cache_binding() const;

  const Pack& pack_;
  const Request& request_;
  const KnownDevice& device_;
  size_t position_;
  const LoadSettings& settings_;
  Report& report_;
  const OneKernel* one_kernel_;

  std::vector<Step> steps_;
  size_t current_ = 0;
  std::string driver_cache_risk_;
  std::string refusals_;
  std::shared_ptr<void> crash_guard_;
  int text_language_ = 0;
  std::optional<FolderBuild> folder_build_;  // of the current step, on a driver that has them
  std::optional<Path> native_folder_;        // where such a driver unpacks a native payload
  Secret assembled_;  // machine code that the vendor made from the current portable payload
};

}  // namespace clpack::sdk
