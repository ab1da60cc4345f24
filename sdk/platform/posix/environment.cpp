// setenv may free the array that another thread's getenv is reading. So a change publishes a whole
// new array, and no array or string that was published is ever freed.
#include "sdk/platform/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <set>
#include <span>
#include <string_view>

#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include "sdk/base/lasting.hpp"

namespace clpack::sdk {
namespace {

char*** environment_slot() {
#ifdef __APPLE__
  return _NSGetEnviron();
#else
  return &environ;
#endif
}

std::span<char*> current_entries() {
  char** const entries = __atomic_load_n(environment_slot(), __ATOMIC_ACQUIRE);
  size_t count = 0;
  while (entries != nullptr && entries[count] != nullptr) ++count;
  return {entries, count};
}

// Equal strings and arrays are reused, so a change that is made and undone around every build does
// not leak.
struct PublishedEnvironments {
  std::mutex mutex;
  std::set<std::string> entries;
  std::list<std::vector<char*>> arrays;
};

}  // namespace

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::vector<std::string> environment_entries() {
  const std::span<char*> entries = current_entries();
  return {entries.begin(), entries.end()};
}

void change_environment(const EnvironmentChanges& changes) {
  if (changes.empty()) return;
  auto& published = lasting<PublishedEnvironments>();
  const std::lock_guard lock(published.mutex);
  std::vector<char*> array;
  for (char* entry : current_entries()) {
    const std::string_view text = entry;
    if (!changes.contains(text.substr(0, text.find('=')))) array.push_back(entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value) continue;
    const std::string& entry = *published.entries.insert(name + '=' + *value).first;
    array.push_back(const_cast<char*>(entry.c_str()));
  }
  array.push_back(nullptr);
  auto same = std::ranges::find(published.arrays, array);
  if (same == published.arrays.end()) same = published.arrays.insert(same, std::move(array));
  __atomic_store_n(environment_slot(), same->data(), __ATOMIC_RELEASE);
}

void change_c_runtimes(const EnvironmentChanges& /*changes*/) {}

bool drivers_share_environment() { return true; }

}  // namespace clpack::sdk
