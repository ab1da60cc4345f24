// The programs that the SDK keeps an eye on after their load: so that load_kernel can take kernels
// from them, and so that PoCL's files go when they do. OpenCL has no weak reference, so each is
// retained until no one else has it. Any number of threads may use these functions.
#pragma once

#include <tuple>

#include "sdk/cache/pocl_folder.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::sdk {

class Pack;

// What a program was loaded for. The last part has the values of the variant's constants.
using ProgramKey =
    std::tuple<const schema::Variant*, cl_context, cl_device_id, std::vector<uint64_t>>;

inline ProgramKey key_of(const Request& request, cl_context context, cl_device_id device) {
  return {request.variant, context, device, request.constants};
}

struct WatchedProgram {
  const Pack* pack = nullptr;
  std::vector<std::pair<ProgramKey, Candidate>> uses{};  // for which load_kernel may take it
  std::vector<std::shared_ptr<ProgramFolder>> folders{};
};

// Does nothing for a program with neither uses nor folders.
void watch_program(cl_program program, WatchedProgram watched);

struct LoadedProgram {
  ProgramHandle handle;
  Candidate source;
};

// The application's program for this key, if it still has one.
LoadedProgram find_watched_program(const ProgramKey& key);

// Releases the application's reference, and the SDK's too unless PoCL still runs its kernels.
struct ReleaseWatchedProgram {
  void operator()(cl_program program) const;
};

void release_programs_of(const Pack& pack);

}  // namespace clpack::sdk
