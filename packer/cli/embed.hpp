#pragma once

#include <string>
#include <vector>

#include "packer/support/error.hpp"

namespace clpack::packer {

// Writes a source file, valid as C99 and as C++, that defines
//     clpack_status FUNCTION(clpack_keys** keys);
// The keys in it are masked and scattered, which stops a search of the executable and no more.
void embed_keys(const std::vector<Path>& signers, const std::vector<Path>& product_keys,
                const std::string& function, const Path& output);

}  // namespace clpack::packer
