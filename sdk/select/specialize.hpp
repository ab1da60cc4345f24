#pragma once

#include "sdk/select/request.hpp"

namespace clpack::sdk {

// Writes the request's constants into a decrypted portable payload. Unlike
// clSetProgramSpecializationConstant, that works with every loader and driver.
void specialize(MutableBytes payload, schema::Form form, const schema::Entry& entry,
                const Request& request);

}  // namespace clpack::sdk
