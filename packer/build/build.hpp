// Runs a plan: compiles or imports each payload, audits it, and leaves it on disk for sealing.
#pragma once

#include <functional>

#include "packer/build/build_cache.hpp"
#include "packer/plan/plan.hpp"
#include "packer/seal/contents.hpp"
#include "packer/support/files.hpp"

namespace clpack::packer {

struct BuildSettings {
  size_t threads = 1;
  BuildCache* cache = nullptr;
  bool strict = false;  // a device for which the source does not compile fails the build

  // Called as each compilation begins, never twice at once.
  std::function<void(size_t done, size_t total, const std::string& what)> progress;
};

// One of Compiled::notes or ::errors, with the target, program and variant that it concerns.
struct Note {
  std::string target;
  std::string program;
  std::string variant;
  std::string text;
};

struct BuildResult {
  Contents contents;
  std::vector<Note> notes;
  std::vector<Note> errors;
  size_t compiled = 0;
  size_t imported = 0;
  size_t reused = 0;
};

// The payloads are files in `spool`. An error names every failing program, with variant and target.
BuildResult build_plan(const Plan& plan, const BuildSettings& settings, const ScratchFolder& spool);

}  // namespace clpack::packer
