// What a contestant is to load and run. benchmark/plan.py writes the file.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace bench {

struct ProgramPlan {
  std::string name;
  std::string source;   // a file
  std::string options;  // for building the source
  std::string binary;   // a file
  std::string replay;   // the options for building the binary
};

struct Launch {
  size_t program = 0;  // a position in the plan
  std::string kernel;
  std::array<size_t, 2> size{};
  std::array<size_t, 2> local_size{};
  // "image", "buffer", "int 1 2" or "float 0.5". The result is the one marked "out image" or
  // "out buffer".
  std::vector<std::string> arguments;
};

struct Plan {
  std::string pack;
  std::string signer;
  std::string product_key;
  std::vector<ProgramPlan> programs;
  std::vector<Launch> launches;
};

Plan read_plan(const std::string& path);
std::string read_file(const std::string& path);

}  // namespace bench
