#include "packer/layer/system.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdio>

#include "packer/layer/events.hpp"
#include "packer/layer/posix/loss_alarm.hpp"

namespace clpack::layer {
namespace {

std::pair<dev_t, ino_t> identity_of(int file) {
  struct stat status{};
  ::fstat(file, &status);
  return {status.st_dev, status.st_ino};
}

// Gives the process its standard output back.
struct SavedOutput {
  sdk::Descriptor file;

  ~SavedOutput() {
    static_cast<void>(std::fflush(stdout));
    ::dup2(file.get(), STDOUT_FILENO);
  }
};

}  // namespace

void append_to_events(const sdk::Path& folder, std::string_view bytes) {
  // The file stays open, so it can still be written after the process has dropped root. A daemon
  // may close it, though, and open one of its own under that number.
  static const int kept = sdk::Descriptor(folder / kEventsFile, O_WRONLY | O_APPEND).release();
  static const auto identity = identity_of(kept);
  const auto append = [&](int file) {
    return ::write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
  };
  const bool written =
      identity_of(kept) == identity
          ? append(kept)
          : append(sdk::Descriptor(folder / kEventsFile, O_WRONLY | O_APPEND).get());
  if (!written) report_lost_events(folder);
}

void report_lost_events(const sdk::Path& folder) { LossAlarm(folder).raise(); }

sdk::Path application_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::optional<std::string> standard_output_of(const std::function<void()>& work) {
  sdk::Descriptor taken;
  taken.reset(::memfd_create("clpack-printf", MFD_CLOEXEC));
  if (!taken) return std::nullopt;
  {
    static_cast<void>(std::fflush(stdout));
    SavedOutput saved;
    saved.file.reset(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!saved.file || ::dup2(taken.get(), STDOUT_FILENO) < 0) return std::nullopt;
    work();
  }
  std::string output(static_cast<size_t>(::lseek(taken.get(), 0, SEEK_END)), '\0');
  if (::pread(taken.get(), output.data(), output.size(), 0) != std::ssize(output))
    return std::nullopt;
  return output;
}

}  // namespace clpack::layer
