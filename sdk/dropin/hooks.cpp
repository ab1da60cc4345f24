// OpenCL's program calls. Those on the driver's own programs pass through untouched.
#include <algorithm>

#include "sdk/dropin/as_layer.hpp"
#include "sdk/dropin/kernels.hpp"
#include "sdk/dropin/library_calls.hpp"

namespace clpack::sdk::drop_in {
namespace {

// Nothing for a text that is none of the packs' business.
std::optional<LeadingDefines> recognise_for_the_packs(std::string_view text) {
  try {
    LeadingDefines defines = recognise(text);
    if (defines.is_any_known() || has_stand_in(text) || is_packed_header(text) ||
        may_call_library(text))
      return defines;
  } catch (const Failure&) {
    // The host has shut OpenSSL down. Its own texts must still build.
  }
  return std::nullopt;
}

// A saved binary may be from another release's pack.
bool is_still_packed(const DeviceBuild& binary) {
  return binary.can_be_linked() ? is_packed_text(binary.request->text)
                                : is_packed_request(*binary.request);
}

DeviceList checked_devices(cl_uint count, const cl_device_id* devices,
                           clpack_program_callback notify, const void* user) {
  require_call((count == 0) == (devices == nullptr) && (notify != nullptr || user == nullptr),
               CL_INVALID_VALUE);
  return {devices, count};
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

// Runs `work` if the program is the drop-in's, or else passes the call on.
template <auto Call, class Work, class... Arguments>
cl_int answer_or_pass(cl_program handle, Work work, Arguments... arguments) {
  return guarded_call([&]() -> cl_int {
    if (Program* program = Program::of(handle)) return work(*program);
    require_call(next().*Call != nullptr, CL_INVALID_OPERATION);
    return (next().*Call)(handle, arguments...);
  });
}

cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count, const char** strings,
                                          const size_t* lengths, cl_int* error_out) {
  return guarded_creation(error_out, [&](cl_int* error) {
    withdraw_layer_request();
    // One string is not copied. It may be the SDK's own translation, which is wiped after use.
    const std::vector<std::string_view> parts = source_strings(count, strings, lengths);
    const std::string joined = parts.size() == 1 ? "" : join(parts, "");
    const std::string_view text = parts.size() == 1 ? parts[0] : joined;
    auto defines =
        text.empty() || yields_to_command() ? std::nullopt : recognise_for_the_packs(text);
    if (!defines) return next().clCreateProgramWithSource(context, count, strings, lengths, error);
    return Program::from_text(context, std::string(text), std::move(*defines))->handle();
  });
}

cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                          const cl_device_id* devices, const size_t* sizes,
                                          const unsigned char** binaries, cl_int* statuses,
                                          cl_int* error_out) {
  return guarded_creation(error_out, [&](cl_int* error) {
    std::vector<DeviceBuild> builds;
    const bool has_lists = devices != nullptr && sizes != nullptr && binaries != nullptr;
    for (cl_uint i = 0; has_lists && i < count && binaries[i] != nullptr; ++i) {
      auto build = DeviceBuild::from_binary(devices[i], text_of({binaries[i], sizes[i]}));
      if (build) builds.push_back(std::move(*build));
    }
    if (builds.empty() || yields_to_command()) {
      return next().clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                              error);
    }
    // An application that is told of a stale binary builds its text again.
    const bool fits = builds.size() == count && std::ranges::all_of(builds, is_still_packed);
    const cl_int status = fits ? CL_SUCCESS : CL_INVALID_BINARY;
    if (statuses != nullptr) std::fill_n(statuses, count, status);
    check_call(status);
    return Program::from_binaries(context, std::move(builds))->handle();
  });
}

cl_int CL_API_CALL retain_program(cl_program handle) {
  return answer_or_pass<&OpenCl::clRetainProgram>(handle, [](Program& program) {
    program.retain();
    return CL_SUCCESS;
  });
}

cl_int CL_API_CALL release_program(cl_program handle) {
  return answer_or_pass<&OpenCl::clReleaseProgram>(handle, [](Program& program) {
    program.release();
    return CL_SUCCESS;
  });
}

cl_int CL_API_CALL build_hook(cl_program handle, cl_uint count, const cl_device_id* devices,
                              const char* options, clpack_program_callback notify, void* user) {
  const auto work = [&](Program& program) {
    const cl_int error =
        program.build(checked_devices(count, devices, notify, user), text_or_empty(options));
    if (notify != nullptr) notify(handle, user);
    return error;
  };
  return answer_or_pass<&OpenCl::clBuildProgram>(handle, work, count, devices, options, notify,
                                                 user);
}

cl_int CL_API_CALL compile_hook(cl_program handle, cl_uint count, const cl_device_id* devices,
                                const char* options, cl_uint header_count,
                                const cl_program* headers, const char** names,
                                clpack_program_callback notify, void* user) {
  return guarded_call([&] {
    if (Program* program = Program::of(handle)) {
      const cl_int error =
          program->compile(checked_devices(count, devices, notify, user), text_or_empty(options),
                           read_headers(header_count, headers, names));
      if (notify != nullptr) notify(handle, user);
      return error;
    }
    // The driver knows none of the drop-in's objects, so such a header is created again for it.
    std::vector<cl_program> plain(headers, headers + (headers != nullptr ? header_count : 0));
    std::vector<ProgramHandle> copies;
    for (cl_program& header : plain) {
      if (const Program* ours = Program::of(header)) {
        header = copies.emplace_back(create_from_source(ours->context(), ours->text())).get();
      }
    }
    return next().clCompileProgram(handle, count, devices, options, header_count,
                                   copies.empty() ? headers : plain.data(), names, notify, user);
  });
}

cl_program CL_API_CALL link_hook(cl_context context, cl_uint count, const cl_device_id* devices,
                                 const char* options, cl_uint input_count, const cl_program* inputs,
                                 clpack_program_callback notify, void* user, cl_int* error_out) {
  return guarded_creation(error_out, [&](cl_int* error) {
    const std::span list(inputs, inputs != nullptr ? input_count : 0);
    if (std::ranges::none_of(list, [](cl_program one) { return Program::of(one) != nullptr; })) {
      return next().clLinkProgram(context, count, devices, options, input_count, inputs, notify,
                                  user, error);
    }
    cl_program linked = Program::link(context, checked_devices(count, devices, notify, user),
                                      text_or_empty(options), list, error);
    if (notify != nullptr && linked != nullptr) notify(linked, user);
    return linked;
  });
}

cl_int CL_API_CALL program_info(cl_program handle, cl_program_info name, size_t size, void* value,
                                size_t* needed) {
  if (handle == nullptr && name == kIsDropInQuery) return CL_SUCCESS;
  const auto work = [&](Program& program) { return program.info(name, {size, value, needed}); };
  return answer_or_pass<&OpenCl::clGetProgramInfo>(handle, work, name, size, value, needed);
}

// A plain text may #include a stand-in. If that stand-in's pack did not open, the driver's build
// fails on it, so the reason is put before the driver's log.
cl_int log_of_the_driver(cl_program handle, cl_device_id device, const InfoOutput& output) {
  const std::string log =
      query_text("clGetProgramBuildInfo", [&](size_t size, void* value, size_t* needed) {
        check_call(next().clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_LOG, size, value,
                                                needed));
        return CL_SUCCESS;
      });
  const bool met_stand_in = contains(log, kStandInError.substr(kStandInError.find(' ')));
  return output.text(met_stand_in ? concat("clpack: ", closed_packs_text(), '\n', log) : log);
}

cl_int CL_API_CALL build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                              size_t size, void* value, size_t* needed) {
  return guarded_call([&] {
    const InfoOutput output{size, value, needed};
    if (const Program* program = Program::of(handle))
      return program->build_info(device, name, output);
    if (name == CL_PROGRAM_BUILD_LOG && !closed_packs_text().empty()) {
      return log_of_the_driver(handle, device, output);
    }
    return next().clGetProgramBuildInfo(handle, device, name, size, value, needed);
  });
}

cl_int CL_API_CALL set_release_callback(cl_program handle, clpack_program_callback notify,
                                        void* user) {
  const auto work = [&](Program& program) {
    program.on_release(notify, user);
    return CL_SUCCESS;
  };
  return answer_or_pass<&OpenCl::clSetProgramReleaseCallback>(handle, work, notify, user);
}

cl_int CL_API_CALL set_constant(cl_program handle, cl_uint id, size_t size, const void* value) {
  const auto work = [](Program&) { return CL_INVALID_PROGRAM; };  // as for any program from source
  return answer_or_pass<&OpenCl::clSetProgramSpecializationConstant>(handle, work, id, size, value);
}

OpenCl make_hooks() {
  OpenCl calls{};
  calls.clCreateProgramWithSource = create_with_source;
  calls.clCreateProgramWithBinary = create_with_binary;
  calls.clRetainProgram = retain_program;
  calls.clReleaseProgram = release_program;
  calls.clBuildProgram = build_hook;
  calls.clCompileProgram = compile_hook;
  calls.clLinkProgram = link_hook;
  calls.clGetProgramInfo = program_info;
  calls.clGetProgramBuildInfo = build_info;
  calls.clSetProgramReleaseCallback = set_release_callback;
  calls.clSetProgramSpecializationConstant = set_constant;
  add_kernel_hooks(calls);
  return calls;
}

}  // namespace

const OpenCl& hooked() {
  static const OpenCl calls = make_hooks();
  return calls;
}

}  // namespace clpack::sdk::drop_in
