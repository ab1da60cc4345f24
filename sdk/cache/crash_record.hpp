// Keeps a cached binary that crashes its driver from doing so again and again.
//
// A process holds a locked marker while the driver has the binary, so an abandoned marker means
// that it died then. That may have been any kill, so one death costs only a rebuild. After two with
// no good load between them the entry is barred, for longer each time.
#pragma once

#include <memory>

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

class CrashRecord {
 public:
  CrashRecord(Path folder, std::string entry_name)
      : folder_(std::move(folder)), entry_name_(std::move(entry_name)) {}

  // The marker lasts as long as the result. Releasing it forgives earlier deaths.
  std::shared_ptr<void> guard(const std::string& edition) const;

  // Whether a process died with this edition of the entry. Clears the entry's abandoned markers.
  bool collect_deaths(const std::string& edition) const;

  void count_death() const;
  bool is_barred() const;

 private:
  Path count_file() const { return folder_ / (entry_name_ + ".deaths"); }
  size_t deaths() const;

  Path folder_;
  std::string entry_name_;
};

}  // namespace clpack::sdk
