#pragma once

#include <clpack/clpack.h>

#include <stdexcept>
#include <string>

#include "sdk/base/text.hpp"

namespace clpack::sdk {

// Every error inside the SDK. The C API turns it into a status and a message.
class Failure : public std::runtime_error {
 public:
  Failure(clpack_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  clpack_status status() const noexcept { return status_; }

 private:
  clpack_status status_;
};

template <class... Parts>
[[noreturn]] void fail(clpack_status status, const Parts&... parts) {
  throw Failure(status, concat(parts...));
}

}  // namespace clpack::sdk
