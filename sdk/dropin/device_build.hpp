// The state of one of the drop-in's programs on one device.
#pragma once

#include "sdk/base/failure.hpp"
#include "sdk/dropin/build_request.hpp"
#include "sdk/dropin/source_build.hpp"

namespace clpack::sdk::drop_in {

struct DeviceBuild {
  cl_device_id device = nullptr;
  cl_build_status status = CL_BUILD_NONE;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string options{};
  std::string log{};
  std::optional<BuildRequest> request{};  // none if nothing is built, or the driver built the text
  std::vector<SourceUnit> units{};        // empty if any of the program came from a binary
  std::vector<BuildRequest> objects{};    // those that `request` was linked from, if any
  bool has_all_units = false;             // also those of a link's inputs that the driver compiled

  bool has_executable() const {
    return status == CL_BUILD_SUCCESS && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
  bool can_be_linked() const {
    return type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
  }

  // What it adds to a link.
  std::vector<BuildRequest> linked_objects() const {
    return objects.empty() && request ? std::vector{*request} : objects;
  }

  // Puts the reason in the log, and the request, for `clpack record --from-log`.
  void log_failure(const Failure& failure);

  // Whether the driver may build `units`, after the packs have failed in this way.
  bool may_use_source(const Failure& failure) const;

  // For CL_PROGRAM_BINARIES: the type and the request, or a library's requests, and no code. Empty
  // if there is no request.
  std::string to_binary() const;
  static std::optional<DeviceBuild> from_binary(cl_device_id device, std::string_view binary);
};

// Some of a program's builds.
using Builds = std::vector<DeviceBuild*>;

std::vector<cl_device_id> devices_of(const Builds& builds);

}  // namespace clpack::sdk::drop_in
