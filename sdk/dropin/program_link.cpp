// Linking. A pack holds a linked program whole, and knows it by its objects' texts in a row.
#include <algorithm>

#include "sdk/dropin/library_calls.hpp"
#include "sdk/dropin/program.hpp"

namespace clpack::sdk::drop_in {
namespace {

// The text of an object that the driver has compiled. It is empty if that came from a binary.
SourceUnit unit_of(cl_program object, cl_device_id device) {
  return {query_text("clGetProgramInfo", next().clGetProgramInfo, object, CL_PROGRAM_SOURCE),
          query_text("clGetProgramBuildInfo", next().clGetProgramBuildInfo, object, device,
                     CL_PROGRAM_BUILD_OPTIONS)};
}

// The texts of all the inputs, if they call a pack's library and each has a text.
std::vector<SourceUnit> library_callers(cl_device_id device, std::span<const cl_program> inputs) {
  if (packs_with_libraries().empty()) return {};
  std::vector<SourceUnit> units;
  for (cl_program input : inputs) {
    const Program* ours = Program::of(input);
    const DeviceBuild object =
        ours != nullptr ? ours->build_on(device) : DeviceBuild{.units = {unit_of(input, device)}};
    std::ranges::copy(object.units, std::back_inserter(units));
    if (!object.units.empty()) continue;
    // A library's saved binary names its text.
    for (const BuildRequest& saved : object.linked_objects()) {
      units.push_back({stand_in_for(saved.text), saved.options});
    }
  }
  const auto has_text = [](const SourceUnit& unit) { return !unit.text.empty(); };
  return std::ranges::all_of(units, has_text) && calls_library(units) ? units
                                                                      : std::vector<SourceUnit>();
}

BuildRequest request_for(std::span<const SourceUnit> units) {
  std::vector<BuildRequest> objects;
  for (const SourceUnit& unit : units) objects.push_back({fingerprint_of(unit.text), unit.options});
  return linked_request(objects);
}

// What a link is to give on one device. As OpenCL says, nothing if no input was compiled for it.
DeviceBuild plan_link(cl_device_id device, const std::string& options,
                      std::span<const cl_program> inputs) {
  std::vector<DeviceBuild> objects;
  for (cl_program input : inputs) {
    if (const Program* ours = Program::of(input)) objects.push_back(ours->build_on(device));
  }
  if (std::ranges::none_of(objects, &DeviceBuild::can_be_linked)) return {device};
  require_call(std::ranges::all_of(objects, &DeviceBuild::can_be_linked), CL_INVALID_OPERATION);

  DeviceBuild build{device, CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, options};
  if (contains(options, "-create-library")) build.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  bool knows_all = objects.size() == inputs.size();
  for (const DeviceBuild& object : objects) {
    knows_all = knows_all && object.request;
    std::ranges::copy(object.linked_objects(), std::back_inserter(build.objects));
    build.units.insert(build.units.end(), object.units.begin(), object.units.end());
  }
  if (knows_all) {
    build.request = linked_request(build.objects);
    const auto older = format_2_linked_request(build.objects);
    if (older && older->options != build.request->options && is_request_of_format_2(*older))
      build.request = older;
  }
  const auto is_from_binary = [](const DeviceBuild& object) { return object.units.empty(); };
  if (std::ranges::any_of(objects, is_from_binary)) build.units.clear();
  if (auto units = library_callers(device, inputs); !units.empty()) {
    build.units = std::move(units);
    build.has_all_units = true;
    if (!build.request) build.request = request_for(build.units);
  }
  return build;
}

// The driver compiles what the drop-in had only noted, and links it with its own inputs.
cl_program link_from_source(cl_context context, const Builds& builds,
                            std::span<const cl_program> inputs, cl_int* error) {
  const DeviceBuild& first = *builds[0];
  Builds like_first;
  Builds others;
  for (DeviceBuild* build : builds)
    (build->units == first.units ? like_first : others).push_back(build);
  const std::vector<ProgramHandle> objects =
      compile_units(context, devices_of(like_first), first.units);
  for (const DeviceBuild* build : others) {
    for (size_t i = 0; i < objects.size(); ++i) {
      const cl_int result =
          compile_unit(context, objects[i].get(), {&build->device, 1}, build->units.at(i));
      require_call(result == CL_SUCCESS, CL_LINK_PROGRAM_FAILURE);
    }
  }

  std::vector<cl_program> all(inputs.begin(), inputs.end());
  std::erase_if(all,
                [&](cl_program one) { return first.has_all_units || Program::of(one) != nullptr; });
  for (const ProgramHandle& object : objects) all.push_back(object.get());
  const std::vector<cl_device_id> devices = devices_of(builds);
  return next().clLinkProgram(context, static_cast<cl_uint>(devices.size()), devices.data(),
                              first.options.c_str(), static_cast<cl_uint>(all.size()), all.data(),
                              nullptr, nullptr, error);
}

}  // namespace

cl_program Program::link(cl_context context, DeviceList devices, const std::string& options,
                         std::span<const cl_program> inputs, cl_int* error) {
  std::vector<DeviceBuild> planned;
  for (cl_device_id device : devices_or_all(context, devices)) {
    planned.push_back(plan_link(device, options, inputs));
  }
  Reference linked(new Program(context, Origin::kLink, std::move(planned)));
  Builds builds = linked->builds_on({});
  std::erase_if(builds, [](const DeviceBuild* build) { return build->status == CL_BUILD_NONE; });
  require_call(!builds.empty(), CL_INVALID_OPERATION);
  try {
    if (std::ranges::any_of(builds, [](const DeviceBuild* build) { return !build->request; })) {
      fail(CLPACK_ERROR_NO_SUCH_PROGRAM, "the pack does not know every object of this link");
    }
    linked->load();
  } catch (const Failure& failure) {
    const auto has_source = [&](const DeviceBuild* build) {
      return build->may_use_source(failure);
    };
    if (std::ranges::all_of(builds, has_source)) {
      return link_from_source(context, builds, inputs, error);
    }
    for (DeviceBuild* build : builds) build->log_failure(failure);
    linked->fail_everywhere();
    *error = CL_LINK_PROGRAM_FAILURE;
  }
  return linked.release()->handle();
}

}  // namespace clpack::sdk::drop_in
