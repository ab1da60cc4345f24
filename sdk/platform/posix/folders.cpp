// Listing and removing folders. Not with std::filesystem: libstdc++'s directory iterators end the
// process when an allocation fails.
#include <dirent.h>

#include "sdk/platform/posix/descriptor.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::sdk {
namespace {

// Never allocates with `new`. A folder that cannot be read is empty.
class Listing {
 public:
  Listing(int parent, const char* name, int flags) {
    const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    if (folder < 0) return;
    stream_ = ::fdopendir(folder);
    if (stream_ == nullptr) ::close(folder);
  }
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() {
    if (stream_ != nullptr) ::closedir(stream_);
  }

  int descriptor() const { return ::dirfd(stream_); }

  // Null at the end.
  const char* next_name() {
    while (const dirent* entry = stream_ != nullptr ? ::readdir(stream_) : nullptr) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") return entry->d_name;
    }
    return nullptr;
  }

 private:
  DIR* stream_ = nullptr;
};

// By descriptors, so that a folder which is swapped for a link meanwhile is not followed.
bool remove_from(int parent, const char* name) {
  if (::unlinkat(parent, name, 0) == 0) return true;
  Listing listing(parent, name, O_NOFOLLOW);
  while (const char* inner = listing.next_name()) remove_from(listing.descriptor(), inner);
  return ::unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

}  // namespace

std::vector<Path> entries_of(const Path& folder, size_t most) {
  std::vector<Path> entries;
  Listing listing(AT_FDCWD, folder.c_str(), 0);
  while (const char* name = entries.size() < most ? listing.next_name() : nullptr) {
    entries.push_back(folder / name);
  }
  return entries;
}

bool remove_quietly(const Path& path) { return remove_from(AT_FDCWD, path.c_str()); }

}  // namespace clpack::sdk
