// What is particular to one family of drivers. Each has a file of its own.
#pragma once

#include <clpack/clpack.h>

#include <optional>

#include "sdk/drivers/device.hpp"
#include "sdk/drivers/settings.hpp"
#include "sdk/format/index.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/translate/translate.hpp"

namespace clpack::sdk {

struct Fit {
  Mismatch mismatch;
  int distance = 0;  // among the payloads that fit a device, the lowest is tried first
};

// How a driver arranges its programs' files in its folder.
class FolderLayout {
 public:
  virtual ~FolderLayout() = default;

  // The folder of each program that has been built, and when it last was.
  using BuildTimes = std::map<Path, std::filesystem::file_time_type>;
  virtual BuildTimes build_times(const Path& root) const = 0;
  virtual bool was_built(const Path& program_folder) const = 0;

  // Where, within its own folder, the driver unpacks one of its binaries.
  virtual std::optional<Path> program_folder_named_in(ByteView binary) const = 0;
  virtual Path program_folder_of(const Path& relative_file) const = 0;
  // The program's linked bitcode, which the driver also takes as a binary.
  virtual Path bitcode_of(const Path& program_folder) const = 0;
  // False only if the folder's program lacks one of these kernels.
  virtual bool may_hold(const Path& program_folder, std::span<const std::string> kernels) const = 0;
  // False for a log, a folder, or a file that is still being written.
  virtual bool is_compiled_code(const Path& path) const = 0;
};

// The defaults are those of a driver that we know nothing about.
class Vendor {
 public:
  virtual ~Vendor() = default;

  // The NAME of the feature "driver:NAME".
  virtual std::string_view name() const { return "other"; }

  // Whether the device belongs to this driver, judged from the strings in `device` alone.
  virtual bool drives(const Device& /*device*/) const { return true; }

  // Device::architecture, from the vendor's own queries. The rest of `device` is filled in.
  virtual std::string architecture(cl_device_id /*id*/, const Device& /*device*/) const {
    return {};
  }

  // Whether a GPU payload (Cubin, Ptx, AmdCodeObject, IntelBinary) of any vendor runs on one of
  // this vendor's devices. Target::min_driver, needs and lacks are checked by the caller.
  virtual Fit fit(const schema::Target& /*target*/, const Device& /*device*/) const {
    return {"it is for another vendor's GPUs"};
  }

  // The manifest target that would give this device a native binary.
  virtual std::string native_target(const Device& /*device*/) const { return "local"; }

  // The variables that keep the driver's disk cache inside `folder`, or turn it off.
  virtual DriverSettings cache_settings(const Path& /*folder*/) const { return {}; }

  // The subfolder in which the driver writes under cache_settings. Empty if it then writes nothing.
  virtual std::string_view own_folder() const { return {}; }

  // True if no payload reaches the driver's cache, so that the cache need not be redirected.
  virtual bool loads_bypass_cache() const { return false; }

  // The variables that keep the driver from writing or printing code for a developer.
  virtual DriverSettings dump_settings() const { return {}; }

  // A file that may turn dumps on, and that no variable overrides.
  virtual std::optional<Path> dump_configuration() const { return std::nullopt; }

  // Parts of the file names of the driver's libraries. If one is loaded, the driver may already
  // have read its variables.
  virtual std::vector<std::string_view> libraries() const { return {}; }

  // Makes the driver read any ReadAt::kStart variable that it has not read yet. `devices` are those
  // of all vendors.
  virtual void finish_starting(std::span<const cl_device_id> /*devices*/) const {}

  // Whether the driver stores a payload of this form when cache_settings are not in force.
  virtual bool writes_to_disk(schema::Form /*form*/) const { return false; }

  // Whether the settings above cover all that stores code for this device.
  virtual bool knows_all_caches(const Device& /*device*/) const { return false; }

  // Rewrites a module into the form that the device's driver takes best. Throws Refusal if no form
  // would do. An override ends by calling this one, which does what any driver may need.
  virtual Secret adapt_spirv(Secret module, const Device& device) const;

  // The OpenCL C that the device is given in place of a module. Throws Untranslatable.
  virtual Translation translate(ByteView module, const Device& /*device*/) const {
    return translate_to_opencl_c(module);
  }

  // Its build options. The arguments are those of translation_options.
  virtual std::string text_options(const Device& /*device*/, int language, std::string_view replay,
                                   bool as_opencl_c_3) const {
    return translation_options(language, replay, as_opencl_c_3);
  }

  // For a driver that keeps all its work as files in own_folder, and reuses any that it finds.
  virtual const FolderLayout* folder_layout() const { return nullptr; }

  // Machine code for a portable payload, where the driver's own binary would be no quicker to load
  // than the payload. It is loaded and cached in the payload's place.
  virtual std::optional<Secret> assemble(cl_device_id /*id*/, const Device& /*device*/,
                                         ByteView /*payload*/) const {
    return std::nullopt;
  }

  // Like assemble, for OpenCL C and its build options.
  virtual std::optional<Secret> compile(const Device& /*device*/, ByteView /*text*/,
                                        std::string_view /*options*/) const {
    return std::nullopt;
  }

  // The form that the local cache holds for a portable payload: that of assemble and compile, if
  // the vendor has them.
  virtual schema::Form cached_form(schema::Form /*portable*/) const {
    return schema::Form::DriverBinary;
  }
};

// A feature that all of one vendor's devices have. A payload needs or lacks it if its source tests
// a macro such as __NV_CL_C_VERSION.
inline std::string driver_feature(std::string_view vendor) {
  return "driver:" + std::string(vendor);
}

const Vendor& amd_vendor();
const Vendor& clvk_vendor();
const Vendor& intel_cpu_vendor();
const Vendor& apple_vendor();
const Vendor& intel_vendor();
const Vendor& mesa_vendor();
const Vendor& nvidia_vendor();
const Vendor& opencl_on_12_vendor();
const Vendor& pocl_vendor();

std::span<const Vendor* const> known_vendors();
const Vendor& vendor_of(const Device& device);

}  // namespace clpack::sdk
