// zstd, with every work buffer wiped. `base` is raw content that the frame may refer back to.
#pragma once

#include <optional>

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

Secret compress(ByteView plain, int level, ByteView base = {});

// Nothing unless `frame` is exactly one frame that states, and has, `plain_size` bytes.
std::optional<Secret> decompress(ByteView frame, size_t plain_size, ByteView base = {});

}  // namespace clpack::sdk
