#include <fcntl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "sdk/base/text.hpp"
#include "sdk/platform/environment.hpp"
#include "selftest/system.hpp"
#include "selftest/worker.hpp"

namespace clpack::selftest {
namespace {

[[maybe_unused]] constexpr uint32_t kLongestPath = 4096;

sdk::Path find_own_executable() {
#ifdef __APPLE__
  std::array<char, kLongestPath> path{};
  uint32_t room = kLongestPath;
  _NSGetExecutablePath(path.data(), &room);
  return std::filesystem::absolute(path.data());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

// It is found before the working folder changes.
const sdk::Path kOwnExecutable = find_own_executable();

[[noreturn]] void become_worker() {
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  const int output = ::open(kOutputFile, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::execl(kOwnExecutable.c_str(), kOwnExecutable.c_str(), kWorkerFlag, nullptr);
  std::perror("cannot start the worker");
  ::_exit(kFailed);
}

}  // namespace

std::string system_name() {
  utsname system{};
  ::uname(&system);
  return sdk::concat(&system.sysname[0], ' ', &system.release[0], ' ', &system.machine[0]);
}

std::optional<uint32_t> run_worker_process(std::chrono::seconds limit) {
  const pid_t worker = ::fork();
  if (worker < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (worker == 0) become_worker();
  const auto deadline = std::chrono::steady_clock::now() + limit;
  int status = 0;
  while (::waitpid(worker, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      ::kill(worker, SIGKILL);  // It is not waited for, since a driver may hold it in the kernel.
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::vector<sdk::Path> driver_folders() {
  const sdk::Path home = sdk::environment_variable("HOME");
  std::vector<sdk::Path> folders = {std::filesystem::temp_directory_path(), "/var/tmp", "/dev/shm",
                                    sdk::environment_variable("XDG_CACHE_HOME"),
                                    sdk::environment_variable("XDG_RUNTIME_DIR")};
#ifdef __APPLE__
  std::array<char, kLongestPath> caches{};
  ::confstr(_CS_DARWIN_USER_CACHE_DIR, caches.data(), caches.size());
  folders.insert(folders.end(), {caches.data(), home / "Library/Caches"});
#endif
  std::error_code no_home;
  for (const auto& entry : std::filesystem::directory_iterator(home, no_home)) {
    if (entry.path().filename().native().starts_with('.')) folders.push_back(entry);
  }
  return folders;
}

}  // namespace clpack::selftest
