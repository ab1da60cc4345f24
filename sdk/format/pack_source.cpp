#include "sdk/format/pack_source.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"

namespace clpack::sdk {

void PackSource::copy(uint64_t offset, MutableBytes into) const {
  const bool inside = offset <= size() && into.size() <= size() - offset;
  if (inside && !file_) {
    std::ranges::copy(memory_.subspan(static_cast<size_t>(offset), into.size()), into.begin());
  } else if (!inside || file_->read_at(offset, into) != into.size()) {
    fail(CLPACK_ERROR_DAMAGED, "the pack is damaged: it was cut short while it was open");
  }
}

}  // namespace clpack::sdk
