// The limits that docs/format.md states. The packer refuses to write what the SDK would not read.
#pragma once

#include <cstdint>

namespace clpack::sdk::limits {

constexpr uint64_t kPackSize = uint64_t{64} << 30;
constexpr uint32_t kHeaderSize = 16 << 20;
constexpr uint32_t kIndexSize = 64 << 20;
constexpr uint32_t kPayloadSize = 1 << 30;
constexpr uint32_t kRecipients = 256;
constexpr uint32_t kEntries = 200'000;  // in a pack, and so also its programs and payloads
constexpr uint32_t kVariants = 65'536;  // of one program
constexpr uint32_t kConstants = 256;    // of one program
constexpr uint32_t kProductName = 255;
constexpr uint32_t kOptionsSize = 64 << 10;
constexpr uint32_t kKeyFileSize = 64 << 10;
constexpr uint32_t kCallerSize = 64 << 20;  // a text that calls a library, with its includes
constexpr uint32_t kCallerLines = 2'000'000;

}  // namespace clpack::sdk::limits
