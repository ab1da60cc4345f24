#include <new>

#include "sdk/api/boundary.hpp"
#include "sdk/drivers/opencl.hpp"

namespace clpack::sdk {
namespace {

// An array and no std::string: setting it needs no memory, and it has no destructor that a thread
// could run after the plug-in that holds this code was unloaded.
thread_local std::array<char, 4096> error_message;

clpack_status set_error(clpack_status status, std::string_view message) noexcept {
  size_t size = std::min(message.size(), error_message.size() - 1);
  // A long message is cut between two UTF-8 characters.
  while (size > 0 && size < message.size() && (message[size] & 0xc0) == 0x80) --size;
  error_message[message.copy(error_message.data(), size)] = '\0';
  return status;
}

}  // namespace

clpack_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return set_error(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return set_error(CLPACK_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::filesystem::filesystem_error& error) {
    return set_error(CLPACK_ERROR_IO, error.what());
  } catch (const std::exception& error) {
    return set_error(CLPACK_ERROR_INTERNAL, error.what());
  } catch (...) {
    return set_error(CLPACK_ERROR_INTERNAL, "a driver or callback threw an exception");
  }
}

}  // namespace clpack::sdk

namespace sdk = clpack::sdk;

const char* clpack_status_name(clpack_status status) {
#define CLPACK_NAME(code) \
  case code:              \
    return #code;
  switch (status) {
    CLPACK_NAME(CLPACK_OK)
    CLPACK_NAME(CLPACK_ERROR_INVALID_ARGUMENT)
    CLPACK_NAME(CLPACK_ERROR_OUT_OF_MEMORY)
    CLPACK_NAME(CLPACK_ERROR_IO)
    CLPACK_NAME(CLPACK_ERROR_LIMIT)
    CLPACK_NAME(CLPACK_ERROR_CANCELLED)
    CLPACK_NAME(CLPACK_ERROR_INTERNAL)
    CLPACK_NAME(CLPACK_ERROR_BAD_KEY)
    CLPACK_NAME(CLPACK_ERROR_NOT_A_PACK)
    CLPACK_NAME(CLPACK_ERROR_UNSUPPORTED)
    CLPACK_NAME(CLPACK_ERROR_DAMAGED)
    CLPACK_NAME(CLPACK_ERROR_UNTRUSTED_SIGNER)
    CLPACK_NAME(CLPACK_ERROR_WRONG_KEY)
    CLPACK_NAME(CLPACK_ERROR_KEY_PROVIDER)
    CLPACK_NAME(CLPACK_ERROR_WRONG_PRODUCT)
    CLPACK_NAME(CLPACK_ERROR_OLD_RELEASE)
    CLPACK_NAME(CLPACK_ERROR_WRONG_INTERFACE)
    CLPACK_NAME(CLPACK_ERROR_LICENSE)
    CLPACK_NAME(CLPACK_ERROR_NO_SUCH_PROGRAM)
    CLPACK_NAME(CLPACK_ERROR_OPTIONS_MISMATCH)
    CLPACK_NAME(CLPACK_ERROR_NO_CANDIDATE)
    CLPACK_NAME(CLPACK_ERROR_DRIVER_CACHE)
    CLPACK_NAME(CLPACK_ERROR_NO_OPENCL)
    CLPACK_NAME(CLPACK_ERROR_OPENCL)
    CLPACK_NAME(CLPACK_ERROR_NO_SUCH_KERNEL)
    CLPACK_NAME(CLPACK_ERROR_TRACED)
    CLPACK_NAME(CLPACK_ERROR_BUILD)
  }
#undef CLPACK_NAME
  return "an unknown status";
}

const char* clpack_error_message() { return sdk::error_message.data(); }

const char* clpack_version() { return CLPACK_VERSION; }

clpack_status clpack_find_opencl() {
  return sdk::guarded([] { sdk::opencl(); });
}
