#include "sdk/load/loaded_programs.hpp"

#include <list>

#include "sdk/base/lasting.hpp"

namespace clpack::sdk {
namespace {

// An application can also release a program itself, and only the count shows that. On PoCL the
// count includes the program's kernels, and so its launches that are under way.
bool is_abandoned(cl_program program) {
  cl_uint references = 0;
  return driver_of(program).clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references,
                                             &references, nullptr) == CL_SUCCESS &&
         references == 1;
}

ProgramHandle retained(cl_program program) {
  return ProgramHandle(driver_of(program).clRetainProgram(program) == CL_SUCCESS ? program
                                                                                 : nullptr);
}

struct Watch : WatchedProgram {
  ProgramHandle reference;
};

using Watches = std::map<cl_program, Watch>;

struct WatchList {
  std::mutex mutex;
  Watches watches;
  size_t next_sweep = 0;

  // The caller destroys the result after unlocking, since that may write to the cache.
  template <class Test>
  Watches take_if(Test test) {
    Watches taken;
    for (auto next = watches.begin(); next != watches.end();) {
      const auto one = next++;
      if (test(one->second)) taken.insert(watches.extract(one));
    }
    return taken;
  }
};

}  // namespace

void watch_program(cl_program program, WatchedProgram watched) {
  if (watched.uses.empty() && watched.folders.empty()) return;
  Watch watch{std::move(watched), retained(program)};
  if (!watch.reference) return;
  Watches abandoned;
  auto& list = lasting<WatchList>();
  const std::lock_guard lock(list.mutex);
  // Only when the list has doubled, which keeps many loads linear.
  if (list.watches.size() >= list.next_sweep) {
    abandoned = list.take_if([](const Watch& one) { return is_abandoned(one.reference.get()); });
    list.next_sweep = 2 * list.watches.size();
  }
  list.watches.emplace(program, std::move(watch));
}

LoadedProgram find_watched_program(const ProgramKey& key) {
  const std::lock_guard lock(lasting<WatchList>().mutex);
  for (const auto& [program, watch] : lasting<WatchList>().watches) {
    for (const auto& [use, source] : watch.uses) {
      if (use == key && !is_abandoned(program)) return {retained(program), source};
    }
  }
  return {};
}

// The driver's release runs outside the lock, since it may call back into the application.
void ReleaseWatchedProgram::operator()(cl_program program) const {
  auto& list = lasting<WatchList>();
  std::unique_lock lock(list.mutex);
  Watches::node_type watch = list.watches.extract(program);
  lock.unlock();
  ReleaseProgram()(program);
  if (!watch || watch.mapped().folders.empty() || is_abandoned(program)) return;
  for (const auto& folder : watch.mapped().folders) folder->store_launches();
  watch.mapped().uses.clear();
  lock.lock();
  list.watches.insert(std::move(watch));
}

void release_programs_of(const Pack& pack) {
  std::unique_lock lock(lasting<WatchList>().mutex);
  const Watches its =
      lasting<WatchList>().take_if([&](const Watch& one) { return one.pack == &pack; });
  lock.unlock();
  try {
    for (const auto& [program, watch] : its) {
      if (watch.folders.empty() || is_abandoned(program)) continue;
      for (const auto& folder : watch.folders) ProgramFolder::keep_until_exit(folder);
    }
  } catch (const std::bad_alloc&) {
    return;  // later launches are not cached
  }
}

}  // namespace clpack::sdk
