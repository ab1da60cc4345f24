// Stands in for libFuzzer's main: runs the target once on each file that it is given.
#include <cstdio>

#include "packer/support/files.hpp"
#include "tests/fuzz/targets.hpp"

int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, static_cast<size_t>(count)).subspan(1)) {
    fmt::print(stderr, "Running: {}\n", path);
    const clpack::sdk::Bytes input = clpack::packer::read_bytes(path);
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
