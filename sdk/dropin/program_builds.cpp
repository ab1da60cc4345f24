// Building and compiling a program. A pack holds whole programs, so a compilation loads nothing: it
// only notes what a later link is to ask for.
#include <algorithm>

#include "sdk/dropin/program.hpp"
#include "sdk/load/loader.hpp"

namespace clpack::sdk::drop_in {
namespace {

// For devices with different requests: loads for each device, and joins the binaries in one
// program.
PackedBuild load_separately(cl_context context, const Builds& builds) {
  PackedBuild loaded;
  std::vector<Secret> binaries;
  std::optional<std::string> flags;
  for (const DeviceBuild* build : builds) {
    loaded = load_request(*build->request, build->units, context, {&build->device, 1});
    binaries.push_back(program_binary(loaded.program.get(), build->device));
    const std::string own =
        query_text("clGetProgramBuildInfo", driver_of(context).clGetProgramBuildInfo,
                   loaded.program.get(), build->device, CL_PROGRAM_BUILD_OPTIONS);
    if (flags.value_or(own) != own) {
      fail(CLPACK_ERROR_OPTIONS_MISMATCH,
           "the program's devices were given different flags, and a packed program has one set");
    }
    flags = own;
  }
  const std::vector<ByteView> views(binaries.begin(), binaries.end());
  loaded.program = join_binaries(context, devices_of(builds), views, *flags);
  return loaded;
}

}  // namespace

cl_int Program::build(DeviceList devices, const std::string& options) {
  require_call(origin_ != Origin::kLink, CL_INVALID_OPERATION);
  return run_build(devices, {text_, options}, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

cl_int Program::compile(DeviceList devices, const std::string& options,
                        std::vector<SourceUnit::Header> headers) {
  require_call(origin_ == Origin::kText, CL_INVALID_OPERATION);
  return run_build(devices, {text_, options, std::move(headers)},
                   CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

cl_int Program::run_build(DeviceList devices, const SourceUnit& unit, cl_program_binary_type type) {
  const std::lock_guard lock(mutex_);
  require_call(attachment_count_ == 0, CL_INVALID_OPERATION);
  const Builds builds = builds_on(devices);
  try {
    for (DeviceBuild* build : builds) {
      build->status = CL_BUILD_SUCCESS;
      build->type = type;
      build->options = unit.options;
      build->log.clear();
      if (origin_ != Origin::kText) continue;
      build->request.reset();
      build->units = {unit};
    }
    // One program cannot have some devices' code from source and the others' from a pack.
    if (driver_has_text_ && builds.size() < builds_.size()) return build_from_text(builds);
    return build_from_packs(builds, unit);
  } catch (...) {
    fail_everywhere();  // or an earlier build's code would run under the new options
    throw;
  }
}

cl_int Program::build_from_packs(const Builds& builds, const SourceUnit& unit) {
  const bool is_compilation = builds[0]->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  try {
    if (origin_ == Origin::kText) {
      if (!defines_->is_any_known()) {
        retry_closed_packs();  // a key or a license may have arrived
        defines_ = recognise(text_);
      }
      const BuildRequest request = best_request(*defines_, unit.options);
      for (DeviceBuild* build : builds) build->request = request;
      if (is_compilation) require_packed_unit(request, unit);
    }
    load();
    return CL_SUCCESS;
  } catch (const Failure& failure) {
    for (DeviceBuild* build : builds) build->log_failure(failure);
    const bool may_be_anothers = failure.status() != CLPACK_ERROR_BUILD && defines_ &&
                                 !defines_->is_any_known() && is_above_another_drop_in();
    if (may_be_anothers || builds[0]->may_use_source(failure)) return build_from_text(builds);
  }
  for (DeviceBuild* build : builds) mark_failed(*build);
  try {
    load();  // the other devices keep their code, and the failed ones lose what they had
  } catch (const Failure&) {
    fail_everywhere();
  }
  return is_compilation ? CL_COMPILE_PROGRAM_FAILURE : CL_BUILD_PROGRAM_FAILURE;
}

cl_int Program::build_from_text(const Builds& builds) {
  const auto run = [&](const Builds& some) {
    const std::vector<cl_device_id> devices = devices_of(some);
    const DeviceBuild& first = *some[0];
    const cl_int error =
        first.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
            ? compile_unit(context_, driver_.get(), devices, first.units[0])
            : next().clBuildProgram(driver_.get(), static_cast<cl_uint>(devices.size()),
                                    devices.data(), first.options.c_str(), nullptr, nullptr);
    for (DeviceBuild* build : some) {
      if (error != CL_SUCCESS) mark_failed(*build);
    }
    return error;
  };
  if (!driver_has_text_) {
    driver_.reset(create_from_source(context_, text_).release());
    driver_has_text_ = true;
    report_.reset();
    for (DeviceBuild& earlier : builds_) {
      if (earlier.status == CL_BUILD_SUCCESS && std::ranges::count(builds, &earlier) == 0) {
        run({&earlier});
      }
    }
  }
  for (DeviceBuild& build : builds_) build.request.reset();
  return run(builds);
}

// A driver's program cannot gain or lose a device, so this loads for all that have an executable.
void Program::load() {
  Builds built;
  for (DeviceBuild& build : builds_) {
    if (build.has_executable()) built.push_back(&build);
  }
  const auto is_like_first = [&](const DeviceBuild* one) {
    return one->request == built[0]->request && one->units == built[0]->units;
  };
  PackedBuild loaded;
  if (!built.empty()) {
    loaded = std::ranges::all_of(built, is_like_first)
                 ? load_request(*built[0]->request, built[0]->units, context_, devices_of(built))
                 : load_separately(context_, built);
  }
  for (DeviceBuild* build : built) build->log = loaded.report->build_log();
  driver_.reset(loaded.program.release());
  report_ = std::move(loaded.report);
  driver_has_text_ = false;
}

void Program::mark_failed(DeviceBuild& build) const noexcept {
  build.status = CL_BUILD_ERROR;
  if (origin_ == Origin::kBinaries) return;  // the binary stays, and may be built again
  build.type = CL_PROGRAM_BINARY_TYPE_NONE;
  build.request.reset();
}

void Program::fail_everywhere() noexcept {
  for (DeviceBuild& build : builds_) {
    if (build.status == CL_BUILD_SUCCESS) mark_failed(build);
  }
  driver_.reset();
  report_.reset();
  driver_has_text_ = false;
}

}  // namespace clpack::sdk::drop_in
