// `clpack inspect --log`: what a customer's loads came to, and what would mend them.
#pragma once

#include <nlohmann/json.hpp>

#include "packer/model/error.hpp"
#include "sdk/format/pack_reader.hpp"

namespace clpack::packer {

// Each entry is tried again on `pack`, from the logged devices' identities alone.
nlohmann::json explain_log(const sdk::PackReader& pack, const std::string& file);

void print_explained_log(const nlohmann::json& entries);

}  // namespace clpack::packer
