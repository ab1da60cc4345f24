// Texts that no pack has, but that call a pack's libraries.
#pragma once

#include "sdk/dropin/packs.hpp"

namespace clpack::sdk::drop_in {

// Whether the text has a library's source, or may include a library. Only a build's options tell.
bool may_call_library(std::string_view text);

// Whether the units, with the files that they include, have a library's stand-in or source.
bool calls_library(std::span<const SourceUnit> units);

// Builds them with their libraries. Nothing if they call none. A Failure's message has the log.
std::optional<PackedBuild> load_library_caller(std::span<const SourceUnit> units,
                                               cl_context context, DeviceList devices);

}  // namespace clpack::sdk::drop_in
