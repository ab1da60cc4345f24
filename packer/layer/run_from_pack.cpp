// For `clpack run`: the SDK's drop-in, with an event for each build.
#include "packer/layer/layer.hpp"
#include "packer/support/tokens.hpp"
#include "sdk/crypto/key_ring.hpp"

namespace clpack::layer {
namespace {

// The SDK's own builds come through the loader, and so through here.
thread_local bool in_drop_in = false;
bool is_comparing = false;

const sdk::Pack* open_pack(const Settings& settings) {
  sdk::KeyRing keys;
  for (const std::string& file : settings.signers) {
    keys.add_signer(
        sdk::read_key(sdk::KeyKind::kSigner, shared_folder() / sdk::path_from_utf8(file)));
  }
  for (const std::string& file : settings.product_keys) {
    keys.add_product_key(
        sdk::read_key(sdk::KeyKind::kProductKey, shared_folder() / sdk::path_from_utf8(file)));
  }
  for (const std::string& file : settings.issuers) {
    keys.add_issuer(
        sdk::read_key(sdk::KeyKind::kSigner, shared_folder() / sdk::path_from_utf8(file)));
  }
  for (const std::string& file : settings.licenses) {
    keys.watch_licenses({shared_folder() / sdk::path_from_utf8(file),
                         sdk::Secret(sdk::bytes_of(settings.machine))});
  }
  sdk::OpenSettings open;
  open.cache.emplace();
  // A layer starts after the drivers do, so `clpack run` has redirected their caches itself.
  open.allow_driver_caches = true;
  open.allow_tracing = true;  // a vendor may profile under `clpack run`
  return new sdk::Pack(sdk::PackSource(shared_folder() / sdk::path_from_utf8(settings.pack)), keys,
                       open);
}

// Its source may build on another driver, where its stand-in would then fail.
void warn_of_failed_source(cl_program handle) {
  const std::string text = info_text(drop_in::hooked().clGetProgramInfo, handle, CL_PROGRAM_SOURCE);
  send_event(EventKind::kWarning, packer::describe_unbuilt_program(text) +
                                      " builds neither from the pack nor from source here");
}

// Sends kServed or kNotServed. A build that would have failed without clpack too is neither.
void report_build(cl_program handle, const char* options, cl_int result) {
  const drop_in::Program* program = drop_in::Program::of(handle);
  if (result != CL_SUCCESS && (program == nullptr || program->driver_has_text()))
    return warn_of_failed_source(handle);
  std::string why = drop_in::closed_packs_text();
  if (why.empty()) why = "the pack has no program with this text";
  if (program != nullptr) {
    for (const drop_in::DeviceBuild& build : program->builds()) {
      if (is_comparing) keep_source(build);
      if (build.log.empty()) continue;
      why = build.log.substr(0, build.log.find_last_not_of('\n') + 1);
      why.erase(0, why.find(' ') + 1);  // "clpack: "
    }
    if (result == CL_SUCCESS && program->report())
      return send_event(EventKind::kServed, load_of(*program));
  } else if (info_text(below.clGetProgramInfo, handle, CL_PROGRAM_SOURCE).empty()) {
    why = "it was made from a binary, or from objects that the pack does not have";
  }
  const std::string kernels =
      info_text(drop_in::hooked().clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES);
  const std::string_view given = options != nullptr ? options : "";
  send_event(EventKind::kNotServed,
             sdk::concat(kernels.empty() ? "a program" : "the program with " + kernels,
                         given.empty() ? "" : sdk::concat(" (", given, ")"), ": ", why));
}

// Runs `call`, which enters the drop-in. False if the SDK made the call, and not the application.
template <class Call>
bool for_application(Call call) {
  struct Restore {
    bool nested;
    ~Restore() { in_drop_in = nested; }
  } const restore{std::exchange(in_drop_in, true)};
  call();
  return !restore.nested;
}

// The application's callback comes last, since it may build or release programs.
void finish_build(cl_program program, const char* options, cl_int result,
                  clpack_program_callback notify, void* user) {
  const bool was_tried = result == CL_SUCCESS || result == CL_BUILD_PROGRAM_FAILURE ||
                         result == CL_LINK_PROGRAM_FAILURE;
  if (!was_tried || program == nullptr) return;
  drop_in::guarded_call([&] {
    report_build(program, options, result);
    return CL_SUCCESS;
  });
  if (notify != nullptr) notify(program, user);
}

cl_int watch_build(cl_program program, cl_uint count, const cl_device_id* devices,
                   const char* options, clpack_program_callback notify, void* user) {
  cl_int result = CL_SUCCESS;
  const auto build = [&] {
    result = drop_in::hooked().clBuildProgram(program, count, devices, options, nullptr,
                                              notify != nullptr ? nullptr : user);
  };
  if (for_application(build)) finish_build(program, options, result, notify, user);
  return result;
}

cl_program watch_link(cl_context context, cl_uint count, const cl_device_id* devices,
                      const char* options, cl_uint input_count, const cl_program* inputs,
                      clpack_program_callback notify, void* user, cl_int* error) {
  if (options != nullptr && sdk::contains(options, "-create-library")) {
    return drop_in::hooked().clLinkProgram(context, count, devices, options, input_count, inputs,
                                           notify, user, error);
  }
  cl_int result = CL_SUCCESS;
  cl_program program = nullptr;
  const auto link = [&] {
    program = drop_in::hooked().clLinkProgram(context, count, devices, options, input_count, inputs,
                                              nullptr, notify != nullptr ? nullptr : user, &result);
  };
  if (for_application(link)) finish_build(program, options, result, notify, user);
  if (error != nullptr) *error = result;
  return program;
}

}  // namespace

bool is_call_from_sdk() { return in_drop_in; }

std::string load_of(const drop_in::Program& program) {
  const auto report = program.report();
  return report->text().substr(0, report->text().find('\n'));
}

sdk::ProgramHandle load_again(cl_context context, const drop_in::DeviceBuild& build) {
  sdk::ProgramHandle program;
  for_application([&] {
    program = drop_in::load_request(build.request.value(), build.units, context, {&build.device, 1})
                  .program;
  });
  return program;
}

void add_drop_in(cl_icd_dispatch& calls, const Settings& settings) {
  is_comparing = settings.tolerance.has_value();
  drop_in::add_pack([settings] { return open_pack(settings); }, settings.pack);
  std::memcpy(&calls, drop_in::hook_table(), drop_in::kHookCount * sizeof(clpack_hook));
  calls.clBuildProgram = watch_build;
  calls.clLinkProgram = watch_link;
}

}  // namespace clpack::layer
