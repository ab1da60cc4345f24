// Child processes, from argument vectors and never through a shell.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "packer/model/error.hpp"

namespace clpack::packer {

struct Command {
  std::vector<std::string> arguments;                // the first is the program, looked up on PATH
  Path folder{};                                     // its working folder; empty for ours
  std::map<std::string, std::string> environment{};  // added to ours
  std::string input{};
  std::optional<std::chrono::seconds> timeout{};  // by default, that of --timeout
  bool may_prompt = false;                        // it can read from our terminal, if we have one
};

struct Finished {
  std::string output;
  std::string errors;
  // "exited with status 1", "crashed (Segmentation fault)" or "gave no answer in 600 s".
  std::optional<std::string> failure;
};

// Throws only if the child cannot start. The child and its own children end if this process does.
Finished run(const Command& command);

// The output of a command that must succeed. The error has its name, failure and error output.
std::string run_checked(const Command& command);

// A child that answers one request after another on its standard streams. Each request and answer
// starts with its size, as 8 bytes.
class Server {
 public:
  explicit Server(const Command& command);
  ~Server();

  // The output is the answer. After a failure the child has ended.
  Finished ask(ByteView request);

  size_t request_count() const { return request_count_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  size_t request_count_ = 0;
};

void set_default_timeout(std::chrono::seconds timeout);

// This executable, for running its hidden subcommands.
const Path& own_executable();

}  // namespace clpack::packer
