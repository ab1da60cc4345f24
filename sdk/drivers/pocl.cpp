// PoCL. It keeps every program as files in its cache folder, and runs kernels from there.
#include <algorithm>

#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/spirv/barrier_loads.hpp"
#include "sdk/spirv/barrier_tails.hpp"
#include "sdk/spirv/reader.hpp"

namespace clpack::sdk {
namespace {

// A program's folder is <2 letters>/<the rest of its hash>. It holds program.bc, and for each
// launch <kernel>/<local size>/<kernel>.so. The same in PoCL 3.1 to 7.1.
class PoclLayout final : public FolderLayout {
 public:
  BuildTimes build_times(const Path& root) const override {
    BuildTimes times;
    for (const Path& group : entries_of(root)) {
      for (const Path& folder : entries_of(group)) {
        std::error_code missing;
        const auto time = std::filesystem::last_write_time(folder / kBuildStamp, missing);
        if (!missing) times.emplace(folder, time);
      }
    }
    return times;
  }

  bool was_built(const Path& program_folder) const override {
    return is_there(program_folder / kBuildStamp);
  }

  // The name follows a header whose length differs between versions.
  std::optional<Path> program_folder_named_in(ByteView binary) const override {
    constexpr size_t kLongestHeader = 128;
    constexpr size_t kNameSize = 40;
    const std::string_view header = text_of(binary).substr(0, kLongestHeader);
    for (size_t start = 0; start + kNameSize <= header.size(); ++start) {
      const std::string_view name = header.substr(start, kNameSize);
      if (name[2] == '/' && name.find_first_not_of("ABCDEFGHIJKLMNOP") == 2 &&
          name.find_last_not_of("ABCDEFGHIJKLMNOP") == 2) {
        return Path(name);
      }
    }
    return std::nullopt;
  }

  Path program_folder_of(const Path& relative_file) const override {
    Path folder = relative_file;
    while (folder.parent_path().has_parent_path()) folder = folder.parent_path();
    return folder;
  }

  Path bitcode_of(const Path& program_folder) const override {
    return program_folder / "program.bc";
  }

  // Bitcode has its symbols' names in plain text.
  bool may_hold(const Path& program_folder, std::span<const std::string> kernels) const override {
    if (!is_there(bitcode_of(program_folder))) return false;
    const Secret bitcode = read_file(bitcode_of(program_folder), limits::kPayloadSize);
    return std::ranges::all_of(kernels,
                               [&](const auto& name) { return contains(text_of(bitcode), name); });
  }

  bool is_compiled_code(const Path& path) const override {
    return path.filename() == "program.bc" || path.extension() == ".so" ||
           path.extension() == ".dll";
  }

 private:
  static constexpr const char* kBuildStamp = "last_accessed";  // touched after each build
};

// PoCL 6 builds SPIR-V that has wait_group_events, and then aborts the process at the first launch.
// And it gets a barrier in a `noinline` function wrong.
void adapt_to_pocl_6(MutableBytes module) {
  constexpr size_t kFunctionControl = 2;  // the operand
  for (const spirv::Instruction instruction : spirv::Module(module)) {
    if (instruction.opcode() == spirv::Op::GroupWaitEvents) {
      throw Refusal("this driver cannot run wait_group_events from SPIR-V");
    }
    if (instruction.opcode() != spirv::Op::Function) continue;
    const uint32_t control = instruction.operand(kFunctionControl);
    spirv::set_operand(module, instruction, kFunctionControl,
                       control & ~spirv::function_control::kDontInline);
  }
}

// Whether another variable may overwrite a private one whose lifetime has ended in one work-item.
bool ends_lifetimes_early(const Device& device) {
  return device.is_cpu && !version_at_least(device.driver_version, "7.2");
}

bool is_lifetime_end(const spirv::Instruction& instruction) {
  return instruction.opcode() == spirv::Op::LifetimeStop;
}

// Ways round two faults in how PoCL turns a kernel into loops over its work-items. Source builds
// have them too, in whichever kernels LLVM happens to give the wrong shape.
Secret with_sound_barriers(ByteView module, const Device& device) {
  if (!device.is_cpu) return Secret(module);
  Secret mended = spirv::with_one_tail_per_barrier(module);
  if (!device.driver_version.starts_with("7.")) return mended;
  return spirv::with_volatile_loads_before_barriers(mended);
}

class Pocl final : public Vendor {
 public:
  std::string_view name() const override { return "pocl"; }

  // A variable can override the platform's name, but not its version.
  bool drives(const Device& device) const override {
    return device.platform == "Portable Computing Language" ||
           contains(device.platform_version, "PoCL");
  }

  // PoCL's temporary files go to this folder too. POCL_KERNEL_CACHE=0 would not stop the writing.
  DriverSettings cache_settings(const Path& folder) const override {
    return {{"POCL_CACHE_DIR", to_utf8(folder / own_folder())}};
  }

  std::string_view own_folder() const override { return "pocl"; }

  // These print code, hand it to a program, or write kernels' names to the working folder.
  DriverSettings dump_settings() const override {
    return removals(ReadAt::kAnyTime, {"POCL_DEBUG_LLVM_*", "POCL_CUDA_DUMP_NVVM", "POCL_TRACING",
                                       "POCL_BITCODE_FINALIZER", "POCL_DUMP_*"});
  }

  // PoCL reads POCL_CACHE_DIR when first asked for devices. The loader ocl-icd asks as soon as it
  // has loaded PoCL, to sort the platforms.
  std::vector<std::string_view> libraries() const override { return {"libpocl", "pocl.dll"}; }

  bool writes_to_disk(schema::Form /*form*/) const override { return true; }

  // For a GPU or a remote device, PoCL passes the code to another driver.
  bool knows_all_caches(const Device& device) const override { return device.is_cpu; }

  Secret adapt_spirv(Secret module, const Device& device) const override {
    if (device.is_cpu && device.driver_version.starts_with("6.")) adapt_to_pocl_6(module);
    if (ends_lifetimes_early(device)) {
      module.truncate(spirv::remove_instructions(module, is_lifetime_end));
    }
    return Vendor::adapt_spirv(with_sound_barriers(module, device), device);
  }

  Translation translate(ByteView module, const Device& device) const override {
    const bool is_pocl_7 =
        ends_lifetimes_early(device) && version_at_least(device.driver_version, "7.0");
    return translate_to_opencl_c(with_sound_barriers(module, device),
                                 is_pocl_7 ? Dialect::pocl7 : Dialect::standard);
  }

  // PoCL 3 spends half of a build on its header, which is longer in its default language, 3.0.
  std::string text_options(const Device& device, int language, std::string_view replay,
                           bool as_opencl_c_3) const override {
    const std::string options = Vendor::text_options(device, language, replay, as_opencl_c_3);
    const bool has_choice =
        device.driver_version.starts_with("3.") && !contains(options, "-cl-std=");
    return concat(options, has_choice ? " -cl-std=CL1.2" : "");
  }

  const FolderLayout* folder_layout() const override {
    static const PoclLayout kLayout;
    return &kLayout;
  }
};

}  // namespace

const Vendor& pocl_vendor() {
  static const Pocl kVendor;
  return kVendor;
}

}  // namespace clpack::sdk
