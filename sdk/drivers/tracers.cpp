#include "sdk/drivers/tracers.hpp"

#include "sdk/base/failure.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/environment.hpp"
#include "sdk/platform/process.hpp"

namespace clpack::sdk {
namespace {

enum class Sign {
  kSymbol,       // that its library exports, for a tool that takes the OpenCL loader's name
  kLibrary,      // a part of the name of its library
  kPlatform,     // the name of its platform, for a tool that is a driver
  kAmdVariable,  // which makes AMD's driver load it
};

struct Tracer {
  std::string_view name;
  Sign sign;
  const char* text;
};

constexpr auto kTracers = std::to_array<Tracer>({
    // Its capture mode asks the driver for each kernel's code at the launch.
    {"Intel's OpenCL Intercept Layer", Sign::kSymbol, "_binary_kernels_builtin_kernels_cl_start"},
    {"Intel's OpenCL Intercept Layer", Sign::kSymbol, "cliprof_init"},
    // These have hooks inside Intel's drivers.
    {"Intel's unitrace", Sign::kLibrary, "unitrace_tool"},
    {"Intel's onetrace", Sign::kLibrary, "onetrace_tool"},
    {"Intel's cl_tracer", Sign::kLibrary, "clt_tracer"},
    {"Intel's cl_debug_info", Sign::kLibrary, "clt_debug_info"},
    {"Oclgrind", Sign::kPlatform, "Oclgrind"},
    // An agent overwrites the driver's own dispatch table.
    {"the agent in CL_AGENT", Sign::kAmdVariable, "CL_AGENT"},
});

bool is_present(const Tracer& tracer, const Device& device, std::string_view libraries) {
  switch (tracer.sign) {
    case Sign::kSymbol:
      return is_exported_like_opencl(tracer.text);
    case Sign::kLibrary:
      return contains(libraries, tracer.text);
    case Sign::kPlatform:
      return device.platform == tracer.text;
    default:
      return &vendor_of(device) == &kAmd && !environment_variable(tracer.text).empty();
  }
}

}  // namespace

void refuse_tracers(const Device& device) {
  const std::string libraries = join(loaded_libraries(), "/");
  for (const Tracer& tracer : kTracers) {
    if (!is_present(tracer, device, libraries)) continue;
    fail(CLPACK_ERROR_TRACED, tracer.name,
         " would see the code, so nothing was loaded. Start the product without that tool");
  }
}

}  // namespace clpack::sdk
