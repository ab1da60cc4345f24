#include <dlfcn.h>
#include <fcntl.h>
#ifdef __GLIBC__
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#endif

#include "sdk/base/text.hpp"
#include "sdk/platform/platform.hpp"
#include "sdk/platform/posix/descriptor.hpp"

namespace clpack::sdk {
namespace {

void* open_if_loaded(const char* name) { return ::dlopen(name, RTLD_LAZY | RTLD_NOLOAD); }

}  // namespace

void* open_library(const char* name) { return ::dlopen(name, RTLD_LAZY | RTLD_LOCAL); }

// The original is opened first and stays, so that its name never leads anyone to the copy. The
// copy's descriptor stays too, so that its path never stands for another library.
void* open_library_copy([[maybe_unused]] const char* name) {
#ifdef __GLIBC__
  void* original = open_library(name);
  link_map* loaded = nullptr;
  if (original == nullptr || ::dlinfo(original, RTLD_DI_LINKMAP, &loaded) != 0) return nullptr;
  const Descriptor file(loaded->l_name, O_RDONLY);
  Descriptor copy;
  copy.reset(::memfd_create(name, MFD_CLOEXEC));
  ssize_t copied = 0;
  do {
    copied = ::sendfile(copy.get(), file.get(), nullptr, kLongestTransfer);
  } while (copied > 0);
  void* library =
      copied == 0 ? open_library(concat("/proc/self/fd/", copy.get()).c_str()) : nullptr;
  if (library != nullptr) copy.release();
  return library;
#else
  return nullptr;
#endif
}

void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

std::string pin_library_of(const void* function) {
  Dl_info holder{};
  if (::dladdr(function, &holder) == 0) return {};
  if (holder.dli_sname == nullptr) {
    open_if_loaded(holder.dli_fname);
    return {};
  }
  // No path opens an executable, but a soname does. DROP_IN links it with this one.
  for (const char* name : {"clpack-drop-in", holder.dli_fname}) {
    void* library = open_if_loaded(name);
    if (library != nullptr && find_symbol(library, holder.dli_sname) == function) return name;
  }
  return {};
}

}  // namespace clpack::sdk
