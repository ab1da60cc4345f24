// One program holds every target. CLPACK_FUZZ_TARGET chooses, since libFuzzer owns the arguments.
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

namespace clpack::fuzz {
namespace {

Target chosen_target() {
  Targets targets = sdk_targets();
  targets.merge(packer_targets());
  targets.merge(drop_in_targets());
  targets.merge(library_targets());
  const char* name = std::getenv("CLPACK_FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) return targets[name];
  fmt::print(stderr, "Set CLPACK_FUZZ_TARGET to one of:\n");
  for (const auto& target : targets) fmt::print("{}\n", target.first);
  std::exit(2);
}

const Target kChosenTarget = chosen_target();

}  // namespace
}  // namespace clpack::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  clpack::fuzz::accepts([&] { clpack::fuzz::kChosenTarget({data, size}); });
  return 0;
}
