#include "packer/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>

#include "packer/support/cleanup.hpp"
#include "packer/support/files.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/platform/posix/descriptor.hpp"

namespace clpack::packer {
namespace {

using ProcessClock = std::chrono::steady_clock;

constexpr size_t kKeptErrorOutput = 1 << 20;

std::atomic<std::chrono::seconds> default_timeout = std::chrono::seconds(600);

// One of a child's output streams. What comes after `limit` bytes is dropped.
struct Capture {
  explicit Capture(size_t most) : limit(most) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      fail("cannot make a pipe: {}", sdk::system_error_text());
    ours.reset(ends[0]);
    theirs.reset(ends[1]);
    fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  }

  // False if there was nothing to read.
  bool read_some() {
    if (!ours) return false;
    std::array<char, 65536> buffer;
    const ssize_t count = read(ours.get(), buffer.data(), buffer.size());
    if (count == 0) ours.reset();
    if (count <= 0) return false;
    text.append(buffer.data(), std::min(static_cast<size_t>(count), limit - text.size()));
    return true;
  }

  bool full() const { return text.size() == limit; }

  size_t limit;
  sdk::Descriptor ours;
  sdk::Descriptor theirs;
  std::string text;
};

std::vector<std::string> child_environment(std::map<std::string, std::string> added,
                                           const Path& temporary) {
  // Compilers leave copies of their input in TMPDIR, above all when they crash.
  added.emplace("TMPDIR", temporary.native());
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!added.contains(std::string(text.substr(0, text.find('='))))) all.emplace_back(text);
  }
  for (const auto& [name, value] : added) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

class ChildProcess {
 public:
  // `requests`, if given, becomes the child's standard input.
  ChildProcess(const Command& command, Capture& output, Capture& errors, int requests = -1) {
    // A file rather than a pipe: it cannot block us, and some programs ask for its size.
    Path input = "/dev/null";
    if (!command.input.empty()) {
      input = scratch_ / "standard-input";
      write_scratch(input, command.input);
    }
    std::vector<std::string> arguments = command.arguments;
    std::string& program = arguments.at(0);
    if (Path(program).has_parent_path()) program = std::filesystem::absolute(program);
    std::vector<std::string> environment = child_environment(command.environment, scratch_.path());
    const std::vector<char*> argv = as_argv(arguments);
    const std::vector<char*> envp = as_argv(environment);
    // Only the terminal's foreground group, which is ours, may read from it.
    const bool own_group = !command.may_prompt || !sdk::Descriptor("/dev/tty", O_RDONLY);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
    if (requests >= 0) posix_spawn_file_actions_adddup2(&actions, requests, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.theirs.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors.theirs.get(), STDERR_FILENO);
    if (!command.folder.empty()) {
      posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawnp(&id_, argv[0], &actions, &attributes, argv.data(), envp.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail("cannot start {}: {}", program, sdk::system_error_text(error));

    kill_target_ = own_group ? -id_ : id_;
    kill_at_exit(kill_target_);
    output.theirs.reset();
    errors.theirs.reset();
  }

  ~ChildProcess() {
    if (kill_target_ != 0) finish();
  }

  // The child is not reaped here, so its process id cannot be reused before finish() kills it.
  bool has_ended() const {
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
  }

  // Kills the child and all that it started, and returns its wait status.
  int finish() {
    kill(kill_target_, SIGKILL);
    cancel_kill_at_exit(std::exchange(kill_target_, 0));
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
    return status;
  }

 private:
  ScratchFolder scratch_;
  pid_t id_ = 0;
  pid_t kill_target_ = 0;
};

// Ends the child if it still runs, and says how it went.
Finished conclude(ChildProcess& child, Capture& output, Capture& errors,
                  std::chrono::seconds timeout) {
  const bool ended = child.has_ended();
  const int status = child.finish();
  wait_if_interrupted();
  for (Capture* capture : {&output, &errors}) {
    while (!capture->full() && capture->read_some()) continue;
  }

  Finished finished;
  if (output.full()) {
    finished.failure = fmt::format("wrote more than {} bytes", sdk::limits::kPayloadSize);
  } else if (!ended) {
    finished.failure = fmt::format("gave no answer in {} s", timeout.count());
  } else if (WIFSIGNALED(status)) {
    finished.failure = fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0) {
    finished.failure = fmt::format("exited with status {}", WEXITSTATUS(status));
  }
  finished.output = std::move(output.text);
  finished.errors = std::move(errors.text);
  return finished;
}

// Waits only briefly, so that the caller can poll for the child's end. The pipes cannot tell that:
// a child may close them early, or leave them open in a grandchild.
void read_for_a_while(Capture& output, Capture& errors, int writable = -1) {
  std::array<pollfd, 3> waits{
      {{output.ours.get(), POLLIN, 0}, {errors.ours.get(), POLLIN, 0}, {writable, POLLOUT, 0}}};
  poll(waits.data(), waits.size(), output.ours || errors.ours ? 100 : 1);
  output.read_some();
  errors.read_some();
}

constexpr size_t kKeptOutput = size_t{sdk::limits::kPayloadSize} + 1;

}  // namespace

Finished run(const Command& command) {
  const std::chrono::seconds timeout = command.timeout.value_or(default_timeout.load());
  const auto deadline = ProcessClock::now() + timeout;
  Capture output(kKeptOutput);
  Capture errors(kKeptErrorOutput);
  ChildProcess child(command, output, errors);
  while (!child.has_ended() && !output.full() && ProcessClock::now() < deadline) {
    read_for_a_while(output, errors);
  }
  return conclude(child, output, errors, timeout);
}

struct Server::State {
  Capture output{kKeptOutput};
  Capture errors{kKeptErrorOutput};
  sdk::Descriptor requests;  // a socket, so that writing to a dead child raises no signal
  std::unique_ptr<ChildProcess> child;
};

Server::Server(const Command& command) : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot make a socket: {}", sdk::system_error_text());
  }
  state_->requests.reset(ends[0]);
  sdk::Descriptor theirs;
  theirs.reset(ends[1]);
  state_->child = std::make_unique<ChildProcess>(command, state_->output, state_->errors, ends[1]);
}

Server::~Server() = default;

Finished Server::ask(ByteView request) {
  constexpr size_t kSize = sizeof(uint64_t);
  ++request_count_;
  auto& [output, errors, requests, child] = *state_;
  const std::chrono::seconds timeout = default_timeout;
  const auto deadline = ProcessClock::now() + timeout;
  const Bytes message = sdk::join_bytes({sdk::little_endian(uint64_t{request.size()}), request});
  errors.text.clear();
  for (ByteView rest = message;
       !child->has_ended() && !output.full() && ProcessClock::now() < deadline;) {
    if (!rest.empty()) {
      const ssize_t sent =
          send(requests.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      rest = rest.subspan(static_cast<size_t>(std::max<ssize_t>(sent, 0)));
    }
    read_for_a_while(output, errors, rest.empty() ? -1 : requests.get());
    const ByteView answer = sdk::bytes_of(output.text);
    if (answer.size() < kSize || answer.size() - kSize < sdk::from_little_endian<uint64_t>(answer))
      continue;
    Finished finished;
    finished.output = std::exchange(output.text, {}).substr(kSize);
    return finished;
  }
  Finished finished = conclude(*child, output, errors, timeout);
  if (!finished.failure) finished.failure = "exited without an answer";
  return finished;
}

std::string run_checked(const Command& command) {
  Finished finished = run(command);
  if (finished.failure) {
    finished.errors.erase(finished.errors.find_last_not_of('\n') + 1);
    fail("{} {}{}{}", Path(command.arguments.front()).filename().native(), *finished.failure,
         finished.errors.empty() ? "" : ":\n", finished.errors);
  }
  return std::move(finished.output);
}

void set_default_timeout(std::chrono::seconds timeout) { default_timeout = timeout; }

const Path& own_executable() {
  static const Path path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

}  // namespace clpack::packer
