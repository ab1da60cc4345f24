// The programs from which one pack's load_kernel has taken kernels.
#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "sdk/load/loaded_programs.hpp"

namespace clpack::sdk {

// Those of one ProgramKey.
struct KernelPrograms {
  std::mutex mutex;  // held through a build, so that kernels never get two copies of a variable
  LoadedProgram whole;
  std::map<std::string, LoadedProgram, std::less<>> single_kernels;
  size_t cost_of_single_kernels = 0;
  std::atomic<bool> has_variables = false;
};

// Keeps each variant's most recently used keys. It also keeps every program with a program-scope
// variable, whose value a later kernel may expect. Any number of threads may use it.
class KernelProgramStore {
 public:
  std::shared_ptr<KernelPrograms> find_or_add(const ProgramKey& key);
  void clear() { by_variant_.clear(); }

 private:
  using Recent = std::list<std::pair<ProgramKey, std::shared_ptr<KernelPrograms>>>;

  std::mutex mutex_;
  std::map<const schema::Variant*, Recent> by_variant_;  // the newest first
};

}  // namespace clpack::sdk
