// Choosing what to load: pure functions of the index, a device's identity and a request.
#pragma once

#include <clpack/clpack.h>

#include "sdk/drivers/device.hpp"
#include "sdk/format/index.hpp"
#include "sdk/select/request.hpp"

namespace clpack::sdk {

struct Candidate {
  const schema::Entry* entry = nullptr;
  clpack_origin origin = CLPACK_ORIGIN_NONE;  // any but the cache
  Mismatch mismatch;
};

// 0x10200 is "1.2".
std::string spirv_version_name(uint32_t version);

clpack_origin origin_of(schema::Form form);

// A candidate for every entry of the variant, best first, with the mismatches at the end. A SPIR-V
// module that suits the device gives two candidates: `spirv` and `translated`.
std::vector<Candidate> rank_candidates(const Index& index, const Request& request,
                                       const Device& device);

// The target's name. For a driver's own binary, also the device and the driver.
std::string describe(const schema::Target& target);

// Names the device, what the pack has, and the target to add.
std::string explain_no_candidate(const Index& index, const Request& request, const Device& device);

}  // namespace clpack::sdk
