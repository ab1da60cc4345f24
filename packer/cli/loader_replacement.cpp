#include "packer/cli/loader_replacement.hpp"

#include <strings.h>

#include "packer/cli/output.hpp"
#include "packer/support/files.hpp"
#include "packer/support/process.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// Mono, JNA and OpenCV ask for this name first, and must not get the system's loader for it.
constexpr const char* kUnversionedName = "libOpenCL.so";

bool is_clpacks_own(const Path& library) {
  return sdk::contains(sdk::text_of(read_bytes(library)), "clpack_bundle_version");
}

}  // namespace

LoaderReplacement LoaderReplacement::from_sdk(const std::string& stem, const Path& sdk) {
  // In a build folder, the libraries are beside the executables.
  const Path tools = sdk.empty() ? own_executable().parent_path() : sdk / "bin";
  const Path installed = sdk.empty() ? tools / CLPACK_LAYER_FROM_BIN : sdk / "libexec/clpack";
  for (const Path& folder : {installed, tools}) {
    for (const auto& [extension, name] :
         {std::pair(".so", "libOpenCL.so.1"), std::pair(".dll", "OpenCL.dll")}) {
      const Path library = folder / (stem + extension);
      if (exists(library)) return {name, read_bytes(library)};
    }
  }
  fail("{} has no {}: name the unpacked SDK archive for Windows or Linux with --sdk",
       installed.lexically_normal().native(), stem);
}

void LoaderReplacement::check_place(const Path& folder) const {
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    // Windows does not tell opencl.dll from OpenCL.dll.
    const bool is_in_the_way =
        is_for_windows() ? strcasecmp(file.filename().c_str(), name.c_str()) == 0
                         : sdk::is_one_of(file.filename().native(), {name, kUnversionedName});
    if (is_in_the_way && exists(file) && !is_clpacks_own(file)) {
      fail(
          "{} is not clpack's, and is not overwritten. Take it out of the folder: the system's "
          "loader is used in its place",
          file.native());
    }
  }
  check_output(folder / name);
}

void LoaderReplacement::write(const Path& folder) const {
  using std::filesystem::perms;
  write_output(folder / name, sdk::text_of(bytes), sdk::OutputFile::Existing::kReplace);
  // Windows refuses to load a DLL that WSL has written without the right to execute.
  std::error_code has_no_modes;
  permissions(folder / name, perms::owner_exec | perms::group_exec | perms::others_exec,
              std::filesystem::perm_options::add, has_no_modes);
  if (is_for_windows()) return;
  remove(folder / kUnversionedName);
  create_symlink(Path(name), folder / kUnversionedName);
}

}  // namespace clpack::packer
