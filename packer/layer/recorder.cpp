// For `clpack record`: reports each build from source, and changes nothing.
#include <CL/cl_ext.h>

#include <algorithm>
#include <map>

#include "packer/layer/headers.hpp"
#include "packer/layer/layer.hpp"
#include "packer/layer/system.hpp"
#include "packer/support/tokens.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::layer {
namespace {

// An entry lasts until a new program has the same address.
using Recordings = Guarded<std::map<cl_program, RecordedProgram>>;

RecordedProgram recording_of(cl_program program) {
  return lasting<Recordings>().with([&](auto& all) { return all[program]; });
}

void remember(cl_program program, RecordedProgram recording) {
  lasting<Recordings>().with([&](auto& all) { all[program] = std::move(recording); });
}

// What each binary that the application has asked for was made from, by the binary's hash.
using SavedBinaries = Guarded<std::map<sdk::Digest, RecordedProgram>>;

// The application must run on, whatever happens to its recording.
template <class Work>
void while_recording(Work work) noexcept {
  try {
    work();
  } catch (const std::exception& error) {
    send_event(EventKind::kWarning, sdk::concat("a program was not recorded: ", error.what()));
  } catch (const drop_in::CallError& error) {
    send_event(EventKind::kWarning,
               "a program was not recorded: a query gave " + sdk::opencl_error_name(error.code));
  }
}

bool is_shown_as_nvidia = false;

// No driver builds a stand-in, so that failure does not count, and its options do.
void send_recording(cl_program program, RecordedProgram recording, const cl_device_id* devices,
                    cl_int result) {
  const auto is_stand_in = [](const auto& unit) {
    return sdk::has_stand_in(sdk::join(unit.strings, ""));
  };
  if (recording.units.empty()) return;
  const bool is_refused =
      result != CL_SUCCESS && std::ranges::none_of(recording.units, is_stand_in);
  if (is_refused && result != CL_BUILD_PROGRAM_FAILURE) return;
  auto* const context = info_value<cl_context>(below.clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
  cl_device_id device = devices != nullptr ? *devices : drop_in::devices_or_all(context, {}).at(0);
  recording.device = info_text(below.clGetDeviceInfo, device, CL_DEVICE_NAME);
  const std::string names = info_text(below.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  for (const std::string_view name : sdk::split(names, ";")) recording.kernels.emplace_back(name);
  recording.folders.insert(recording.folders.begin(),
                           {sdk::to_utf8(std::filesystem::current_path()),
                            sdk::to_utf8(application_executable().parent_path())});
  send_event(is_refused ? EventKind::kRefused : EventKind::kRecorded, recording.encode());
  remember(program, std::move(recording));
}

RecordedProgram with_options(cl_program program, const char* options, std::vector<Header> headers) {
  RecordedProgram recording{recording_of(program).units};
  if (!recording.units.empty()) {
    RecordedProgram::Unit& unit = recording.units[0];  // only a linked program has more
    unit.options = options != nullptr ? options : "";
    unit.headers = collect_headers({sdk::join(unit.strings, ""), unit.options, std::move(headers)});
    recording.folders = make_header_defines_relative(unit);
  }
  return recording;
}

cl_program record_source(cl_context context, cl_uint count, const char** strings,
                         const size_t* lengths, cl_int* error) {
  cl_program program = below.clCreateProgramWithSource(context, count, strings, lengths, error);
  while_recording([&] {
    if (program == nullptr) return;
    const auto views = drop_in::source_strings(count, strings, lengths);
    remember(program, {{{Fields(views.begin(), views.end())}}});
  });
  return program;
}

cl_program record_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                         const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                         cl_int* error) {
  cl_program program =
      below.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, error);
  while_recording([&] {
    remember(program, {});
    if (program == nullptr) return;
    const sdk::Digest digest = sdk::sha256({binaries[0], sizes[0]});
    const RecordedProgram saved =
        lasting<SavedBinaries>().with([&](auto& all) { return all[digest]; });
    if (!saved.units.empty()) return remember(program, saved);
    send_event(EventKind::kWarning,
               "the application loaded a program from a binary. If that came from a cache on disk, "
               "empty the cache and record again");
  });
  return program;
}

// Notes the binary of an object or a library, which a later link may take.
cl_int record_program_info(cl_program program, cl_program_info name, size_t size, void* value,
                           size_t* needed) {
  const cl_int result = below.clGetProgramInfo(program, name, size, value, needed);
  while_recording([&] {
    if (result != CL_SUCCESS || name != CL_PROGRAM_BINARIES || value == nullptr) return;
    const RecordedProgram recording = recording_of(program);
    if (!recording.device.empty()) return;  // it is an executable, and has been sent
    std::vector<size_t> sizes(
        info_value<cl_uint>(below.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
    drop_in::check_call(below.clGetProgramInfo(
        program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(), nullptr));
    for (size_t i = 0; i < sizes.size(); ++i) {
      const uint8_t* binary = static_cast<uint8_t**>(value)[i];
      if (binary == nullptr) continue;
      lasting<SavedBinaries>().with(
          [&](auto& all) { all[sdk::sha256({binary, sizes[i]})] = recording; });
    }
  });
  return result;
}

cl_program record_module(cl_context context, const void* module, size_t size, cl_int* error) {
  cl_program program = below.clCreateProgramWithIL(context, module, size, error);
  while_recording([&] {
    remember(program, {});
    send_event(EventKind::kWarning, "the application loaded SPIR-V, which is not recorded");
  });
  return program;
}

// A callback may release the program, so it is held meanwhile.
sdk::ProgramHandle held(cl_program program) {
  return sdk::ProgramHandle(below.clRetainProgram(program) == CL_SUCCESS ? program : nullptr);
}

// Inline PTX would fail here, and the application would stop before its other builds. These options
// turn asm(...) and asm volatile(...) into an expression that does nothing.
constexpr std::string_view kWithoutAssembly =
    " -Dasm=(void)__func__ -D__asm__=(void)__func__ -D__func__(...)=__func__ -Dvolatile(...)= "
    "-D__volatile__(...)=";

bool has_assembly(const RecordedProgram& recording) {
  const auto is_in = [](std::string_view text) {
    return std::ranges::any_of(packer::tokenize(text), [](const packer::Token& token) {
      return token.text == "asm" || token.text == "__asm__";
    });
  };
  return std::ranges::any_of(recording.units, [&](const auto& unit) {
    return is_in(sdk::join(unit.strings, "")) ||
           std::ranges::any_of(unit.headers, is_in, &Header::text);
  });
}

// The options that the local driver gets for the program.
std::string local_options(const RecordedProgram& recording, const char* options) {
  std::string given = options != nullptr ? options : "";
  if (!is_shown_as_nvidia || !has_assembly(recording)) return given;
  send_event(EventKind::kWarning,
             "a program's inline assembly was left out of this run, so the application's results "
             "may be wrong. The recording has it");
  return sdk::concat(given, kWithoutAssembly);
}

cl_int record_build(cl_program program, cl_uint count, const cl_device_id* devices,
                    const char* options, clpack_program_callback notify, void* user) {
  const sdk::ProgramHandle hold = held(program);
  RecordedProgram recording;
  std::string local;
  while_recording([&] {
    recording = with_options(program, options, {});
    local = local_options(recording, options);
  });
  const cl_int result = below.clBuildProgram(program, count, devices,
                                             local.empty() ? options : local.c_str(), notify, user);
  while_recording([&] { send_recording(program, std::move(recording), devices, result); });
  return result;
}

cl_int record_compile(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, cl_uint header_count, const cl_program* headers,
                      const char** names, clpack_program_callback notify, void* user) {
  std::string local;
  while_recording([&] {
    RecordedProgram recording =
        with_options(program, options, drop_in::read_headers(header_count, headers, names));
    local = local_options(recording, options);
    remember(program, std::move(recording));
  });
  return below.clCompileProgram(program, count, devices, local.empty() ? options : local.c_str(),
                                header_count, headers, names, notify, user);
}

cl_program record_link(cl_context context, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint input_count, const cl_program* inputs,
                       clpack_program_callback notify, void* user, cl_int* error_out) {
  cl_int error = CL_SUCCESS;
  cl_program program = below.clLinkProgram(context, count, devices, options, input_count, inputs,
                                           notify, user, &error);
  if (error_out != nullptr) *error_out = error;
  while_recording([&] {
    remember(program, {});
    if (error != CL_SUCCESS) return;
    RecordedProgram linked;
    for (cl_program input : std::span(inputs, input_count)) {
      const auto units = recording_of(input).units;
      if (units.empty()) throw std::runtime_error("it is linked with an object that has no source");
      linked.units.insert(linked.units.end(), units.begin(), units.end());
    }
    const bool is_library = options != nullptr && sdk::contains(options, "-create-library");
    if (is_library) return remember(program, std::move(linked));
    send_recording(program, std::move(linked), devices, error);
  });
  return program;
}

cl_int record_argument_info(cl_kernel kernel, cl_uint position, cl_kernel_arg_info name,
                            size_t size, void* value, size_t* needed) {
  const cl_int result = below.clGetKernelArgInfo(kernel, position, name, size, value, needed);
  while_recording([&] {
    if (result != CL_SUCCESS || (name != CL_KERNEL_ARG_NAME && name != CL_KERNEL_ARG_TYPE_NAME)) {
      return;
    }
    auto* const program = info_value<cl_program>(below.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    RecordedProgram recording = recording_of(program);
    if (recording.units.empty() || std::exchange(recording.argument_info, true)) return;
    send_event(EventKind::kRecorded, recording.encode());
    remember(program, std::move(recording));
  });
  return result;
}

}  // namespace

void add_recorder(cl_icd_dispatch& calls, const Settings& settings) {
  const auto capability = settings.disguise.find(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  is_shown_as_nvidia = capability != settings.disguise.end() && capability->second.has_value();
  calls.clCreateProgramWithSource = record_source;
  calls.clCreateProgramWithBinary = record_binary;
  calls.clCreateProgramWithIL = record_module;
  calls.clBuildProgram = record_build;
  calls.clCompileProgram = record_compile;
  calls.clLinkProgram = record_link;
  calls.clGetProgramInfo = record_program_info;
  calls.clGetKernelArgInfo = record_argument_info;
}

}  // namespace clpack::layer
