// What the application asked for, in the pack's own terms.
#pragma once

#include "sdk/drivers/device.hpp"
#include "sdk/format/index.hpp"
#include "sdk/select/expression.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk {

// A program name and an option string, resolved against the index.
struct Request {
  const schema::Program* program = nullptr;
  const schema::Variant* variant = nullptr;
  // The other variants that give the same code, since they differ only in what cannot matter.
  std::vector<const schema::Variant*> equivalents;
  std::vector<uint64_t> constants;  // the bits of each of the program's constants
  // By a constant's position: the expression that gave its value, unless that is the plain default.
  std::map<uint32_t, Expression> spellings;
  // The options that set no constant and chose no variant. An entry's settings must include them.
  NamedOptions repeated;
};

// The entries of the variant, and then those that only its equivalents have.
std::vector<const schema::Entry*> matching_entries(const Request& request);

// Whether the manifest has the option under `implied`, for any target. It is in canonical form.
bool is_implied_anywhere(const Index& index, const schema::Program& program,
                         std::string_view option);

// The salted hash that the index holds in place of an implied option. `option` is in canonical
// form.
Digest implied_digest(ByteView recipe, std::string_view option);

// Throws CLPACK_ERROR_NO_SUCH_PROGRAM or CLPACK_ERROR_OPTIONS_MISMATCH, listing what was packed.
Request resolve_request(const Index& index, std::string_view name, std::string_view options);

// Whether an entry of the request's variant was built with the request's options and constants.
Mismatch options_mismatch(const Index& index, const Request& request, const schema::Entry& entry);

}  // namespace clpack::sdk
