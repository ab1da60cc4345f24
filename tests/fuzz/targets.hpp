// A fuzz target gives any bytes to one parser. It may refuse them with our own errors; any other
// exception, a sanitizer's report or a broken promise is a fault.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>

#include "packer/model/error.hpp"
#include "sdk/base/failure.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace clpack::fuzz {

using sdk::ByteView;
using Target = void (*)(ByteView input);
using Targets = std::map<std::string_view, Target>;

Targets sdk_targets();
Targets packer_targets();
Targets drop_in_targets();
Targets library_targets();

// Removes the bytes up to the first NUL from `input`, and gives them.
inline std::string_view take_field(std::string_view& input) {
  const std::string_view field = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(field.size() + 1, input.size()));
  return field;
}

inline void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

// Whether `work` ended without refusing its input.
template <class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const sdk::Failure& failure) {
    promise(failure.status() != CLPACK_ERROR_INTERNAL, failure.what());
  } catch (const packer::Error& error) {
    promise(*error.what() != '\0', "a refusal has a message");
  }
  return false;
}

}  // namespace clpack::fuzz
