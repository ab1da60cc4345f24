#include "sdk/select/specialize.hpp"

#include <algorithm>

#include "sdk/spirv/spec_constants.hpp"

namespace clpack::sdk {

void specialize(MutableBytes payload, schema::Form form, const schema::Entry& entry,
                const Request& request) {
  if (request.constants.empty() || items(entry.constants()).size() > 0) return;
  if (form == schema::Form::Spirv) spirv::set_spec_constants(payload, request.constants);
  for (const schema::Patch* patch : items(entry.patches())) {
    auto big_endian = little_endian(request.constants[patch->constant()]);
    std::ranges::reverse(big_endian);
    std::ranges::copy(to_hex(big_endian), payload.subspan(patch->offset(), kPatchSize).begin());
  }
}

}  // namespace clpack::sdk
