// The wording of errors for a request that the pack does not have.
#pragma once

#include "sdk/format/index.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk {

std::string explain_no_program(const Index& index, std::string_view name);

// Names the options in which `wanted` differs from the nearest variant. Few variants are listed
// too.
std::string explain_no_variant(const schema::Program& program, const NamedOptions& wanted);

// What `given` needs to become the variant's options. Nothing if adding options cannot do that.
NamedOptions omitted_options(const schema::Variant& variant, const NamedOptions& given);

// Tells the user to pass the omitted options, or to make them `implied` in the manifest.
std::string advise_on_omitted(const NamedOptions& omitted);

}  // namespace clpack::sdk
