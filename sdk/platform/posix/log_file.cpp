#include "sdk/platform/log_file.hpp"

#include <sys/stat.h>

#include <cstdlib>

#include "sdk/platform/posix/descriptor.hpp"

namespace clpack::sdk {

Path log_file_path() {
#ifdef __linux__
  const char* path = ::secure_getenv("CLPACK_LOG");
#else
  const char* path = ::issetugid() == 0 ? std::getenv("CLPACK_LOG") : nullptr;
#endif
  return path != nullptr ? path : "";
}

// Without O_NONBLOCK, a named pipe that nobody reads would stop the product.
void append_to_log_file(const Path& path, std::string_view text) {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK, S_IRUSR | S_IWUSR);
  if (file) uninterrupted([&] { return ::write(file.get(), text.data(), text.size()); });
}

}  // namespace clpack::sdk
