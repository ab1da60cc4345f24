// The SDK's ready-made libraries that go into an application's folder under the OpenCL loader's
// name.
#pragma once

#include "packer/model/error.hpp"

namespace clpack::packer {

struct LoaderReplacement {
  std::string name;  // libOpenCL.so.1 or OpenCL.dll
  Bytes bytes;

  // `stem` is the library's own name, less its extension. `sdk` is the folder of an unpacked SDK
  // archive, or empty for the SDK that came with this tool.
  static LoaderReplacement from_sdk(const std::string& stem, const Path& sdk);

  bool is_for_windows() const { return name.ends_with(".dll"); }

  // Throws if writing would destroy a loader that the application brings along.
  void check_place(const Path& folder) const;
  void write(const Path& folder) const;
};

}  // namespace clpack::packer
