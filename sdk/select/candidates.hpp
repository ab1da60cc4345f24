// Choosing what to load: pure functions of the index, a device's identity and a request.
#pragma once

#include <clpack/clpack.h>

#include "sdk/format/index.hpp"
#include "sdk/select/device.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk {

// A program name and an option string, resolved against the index.
struct Request {
  const schema::Program* program = nullptr;
  const schema::Variant* variant = nullptr;
  std::vector<uint64_t> constants;  // the bits of each of the program's constants
  Options fixed;                    // what is left, which an entry's settings must include
};

// Throws CLPACK_ERROR_NO_SUCH_PROGRAM or CLPACK_ERROR_OPTIONS_MISMATCH, listing what was packed.
Request resolve_request(const Index& index, std::string_view name, std::string_view options);

struct Candidate {
  const schema::Entry* entry = nullptr;
  clpack_origin origin = CLPACK_ORIGIN_NONE;  // native, ptx or spirv
  std::string mismatch;                       // why it is not for this device; empty if it is
};

clpack_origin origin_of(schema::Form form);

// Every entry of the variant: those that fit first, the best first.
std::vector<Candidate> rank_candidates(const Index& index, const Request& request,
                                       const Device& device);

// Names the device, what the pack has, and the target to add.
std::string explain_no_candidate(const Index& index, const Request& request, const Device& device);

}  // namespace clpack::sdk
