// On Windows the layer takes the loader's name, as a bundle does, because the loader ignores
// OPENCL_LAYERS in an elevated process. It shares a folder beside itself with the packer, which may
// run on another machine, before and afterwards.
#include "packer/layer/system.hpp"

#include <atomic>

#include "packer/layer/layer.hpp"
#include "sdk/bundle/forwarding.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/product_path.hpp"
#include "sdk/platform/windows/handle.hpp"

extern "C" cl_int clInitLayer(cl_uint count, const clpack_hook* next, cl_uint* call_count,
                              const cl_icd_dispatch** calls);

namespace clpack::layer {
namespace {

std::atomic<bool> has_lost_events = false;

// It runs at a normal exit. The packer fails if a process has started and not said this.
void report_end() {
  if (!has_lost_events) send_event(EventKind::kEnded);
}

}  // namespace

void append_to_events(const sdk::Path& folder, std::string_view bytes) {
  const sdk::Handle file(folder / kEventsFile, FILE_APPEND_DATA, sdk::kShareAll, OPEN_EXISTING);
  DWORD written = 0;
  if (file) {
    ::WriteFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr);
  }
  if (written != bytes.size()) report_lost_events(folder);
}

void report_lost_events(const sdk::Path& folder) {
  has_lost_events = true;
  std::error_code not_allowed;
  std::filesystem::remove(folder / kEventsFile, not_allowed);
}

sdk::Path application_executable() {
  return sdk::path_from_utf8(sdk::pin_library_of(::GetModuleHandleW(nullptr)));
}

// Each driver prints through a C runtime of its own, which we cannot redirect.
std::optional<std::string> standard_output_of(const std::function<void()>& /*work*/) {
  return std::nullopt;
}

}  // namespace clpack::layer

namespace clpack::sdk::bundle {

DispatchTable start_hooks(DispatchTable loader) {
  const Path folder = product_path(layer::kWindowsFolder, &layer::has_lost_events);
  change_environment({{layer::kFolderVariable, to_utf8(folder)}});
  cl_uint count = 0;
  const cl_icd_dispatch* calls = nullptr;
  drop_in::check_call(
      clInitLayer(static_cast<cl_uint>(loader.size()), loader.data(), &count, &calls));
  static_cast<void>(std::atexit(layer::report_end));
  return {reinterpret_cast<const clpack_hook*>(calls), count};
}

}  // namespace clpack::sdk::bundle
