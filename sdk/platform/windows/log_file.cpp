#include "sdk/platform/log_file.hpp"

#include "sdk/platform/environment.hpp"
#include "sdk/platform/windows/handle.hpp"

namespace clpack::sdk {

Path log_file_path() { return path_from_utf8(environment_variable("CLPACK_LOG")); }

void append_to_log_file(const Path& path, std::string_view text) {
  const Handle file(path, FILE_APPEND_DATA, kShareAll, OPEN_ALWAYS);
  DWORD written = 0;
  if (file) ::WriteFile(file.get(), text.data(), one_transfer(text.size()), &written, nullptr);
}

}  // namespace clpack::sdk
