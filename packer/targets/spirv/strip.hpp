// Removes the names from a module that was compiled elsewhere.
#pragma once

#include <map>
#include <spirv-tools/libspirv.hpp>

#include "packer/model/job.hpp"
#include "packer/targets/spirv/words.hpp"

namespace clpack::packer {

// Takes a valid module. Only its kernels keep their names, and its constants get the job's values.
// Throws if it imports a function.
SpirvWords strip_spirv_names(const SpirvWords& original, const Job& job);

using SpirvNames = std::map<uint32_t, std::string_view>;  // by id
SpirvNames spirv_entry_points(const SpirvWords& words);

// Appends what SPIRV-Tools reports to `messages`.
spvtools::MessageConsumer collect_spirv_messages(std::string& messages);

}  // namespace clpack::packer
