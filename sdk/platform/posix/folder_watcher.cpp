#include "sdk/platform/posix/folder_watcher.hpp"

#ifdef __linux__

#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sdk/platform/posix/descriptor.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/process_folder.hpp"

#ifdef __GLIBC__
// glibc's other name for clone. ThreadSanitizer intercepts `clone`, and treats each call as a fork.
extern "C" decltype(::clone) clpack_clone __asm__("__clone");
#else
#define clpack_clone clone
#endif

namespace clpack::sdk {
namespace {

// A shell script, because a fork would keep the product's memory and a program of our own would
// have to be shipped. Its input is the lock file, and its arguments are the folder's name with and
// without kRemovedFolderSuffix.
//
// A program that inherited the folder may be building in it. For that program's sake the folder
// stays, and loses only the files that were there when the product ended, and the folders of their
// kernels. The last removal is for a driver's thread or linker that made the folder again.
constexpr const char* kWatcherScript = R"sh(
trap '' HUP INT QUIT TERM
flock -s 0 || exit
inherited() { grep -qsF -- "$1/" /proc/[0-9]*/environ; }
if inherited "$1" && [ -O "$1" ] && [ ! -L "$1" ] && cd "$1"; then
  sleep 0.3; : >ended; sleep 0.7
  find . -type f ! -newer ended -exec sh -c 'rm -f "$@"; for file; do
    case $file in ./*/*/*/*/*/*) printf "%s\0" "${file%/*}" "${file%/*/*}"; esac
  done | xargs -0 rmdir' sh {} +
  cd /
  while inherited "$1"; do sleep 2; done
fi
rm -rf -- "$@"; sleep 0.5; rm -rf -- "$@"
)sh";

constexpr size_t kLauncherStack = size_t{64} << 10;
constexpr int kFirstUnusedDescriptor = 4;

struct WatcherLaunch {
  std::array<int, kFirstUnusedDescriptor> descriptors;  // to become 0, 1, 2 and 3
  const posix_spawnattr_t* attributes;
  const char* const* arguments;
};

void close_unused_descriptors() {
#ifdef SYS_close_range
  if (::syscall(SYS_close_range, kFirstUnusedDescriptor, ~0U, 0) == 0) return;
#endif
  const long end = std::min(::sysconf(_SC_OPEN_MAX), 1L << 16);
  for (long number = kFirstUnusedDescriptor; number < end; ++number) ::syscall(SYS_close, number);
}

// Runs in a process that shares the product's memory, and ends at once so that the watcher is an
// orphan. It must not allocate.
[[gnu::no_sanitize_address]] int launch_watcher(void* argument) {
  const WatcherLaunch& launch = *static_cast<const WatcherLaunch*>(argument);
  std::array<long, kFirstUnusedDescriptor> copies{};
  for (size_t i = 0; i < copies.size(); ++i) {
    copies[i] = ::fcntl(launch.descriptors[i], F_DUPFD, kFirstUnusedDescriptor);
  }
  for (size_t i = 0; i < copies.size(); ++i) {
    if (::syscall(SYS_dup3, copies[i], i, 0) < 0) return 1;
  }
  close_unused_descriptors();
  if (::setsid() < 0 || ::chdir("/") != 0) return 1;
  static constexpr std::array<const char*, 2> kVariables = {"PATH=/usr/bin:/bin", nullptr};
  pid_t watcher = 0;
  return ::posix_spawn(&watcher, "/bin/sh", nullptr, launch.attributes,
                       const_cast<char* const*>(launch.arguments),
                       const_cast<char* const*>(kVariables.data()));
}

// The launcher has no exit signal, so the host gets no SIGCHLD and its own waits do not see it.
void run_launcher(WatcherLaunch launch, MutableBytes stack) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t launcher =
      clpack_clone(launch_watcher, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &launch);
  if (launcher > 0) ::waitpid(launcher, nullptr, static_cast<int>(__WCLONE));
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void start_folder_watcher(const Path& folder) {
  // When a container's first process ends, the kernel kills all the others.
  if (::getpid() == 1) return;
  if (::access("/usr/bin/flock", X_OK) != 0 && ::access("/bin/flock", X_OK) != 0) return;
  const Descriptor lock(lock_file_of(folder), O_RDONLY | O_NOFOLLOW);
  const Descriptor nowhere("/dev/null", O_WRONLY);
  const Descriptor itself(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  ::flock(itself.get(), LOCK_SH | LOCK_NB);  // systemd-tmpfiles leaves a locked folder alone

  const std::string renamed = concat(folder.native(), kRemovedFolderSuffix);
  // Without -p, a shell gives up the rights of a set-user-ID product.
  const std::array<const char*, 7> arguments = {
      "sh",           has_raised_privileges() ? "-pc" : "-c",
      kWatcherScript, "clpack-watcher",
      folder.c_str(), renamed.c_str(),
      nullptr};
  Bytes stack(kLauncherStack);

  // These signals wait until the script ignores them.
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) ::sigaddset(&signals, number);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  run_launcher(
      {{lock.get(), nowhere.get(), nowhere.get(), itself.get()}, &attributes, arguments.data()},
      stack);
  ::posix_spawnattr_destroy(&attributes);
}

}  // namespace clpack::sdk

#else

namespace clpack::sdk {

void start_folder_watcher(const Path& /*folder*/) {}

}  // namespace clpack::sdk

#endif
