#pragma once

#include "packer/seal/contents.hpp"
#include "sdk/format/index.hpp"

namespace clpack::packer {

// The index of a pack whose blobs 1, 2, ... hold `payloads`. Throws past a limit of the format.
Bytes write_index(const std::vector<ProgramDraft>& programs, const std::vector<Digest>& payloads);

// The reverse, for packs that are sealed again. Payloads have their digests alone.
std::vector<ProgramDraft> read_drafts(const sdk::Index& index);

}  // namespace clpack::packer
