// zstd, with every work buffer wiped. `base` is raw content that the frame may refer back to.
#pragma once

#include "sdk/base/bytes.hpp"

namespace clpack::sdk {

Secret compress(ByteView plain, int level, ByteView base = {});

// Throws CLPACK_ERROR_DAMAGED unless `frame` is one frame that states, and has, `plain_size` bytes.
Secret decompress(ByteView frame, size_t plain_size, ByteView base = {});

}  // namespace clpack::sdk
