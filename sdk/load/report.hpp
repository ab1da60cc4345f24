#pragma once

#include <clpack/clpack.h>

#include <list>
#include <string>
#include <vector>

#include "sdk/format/index.hpp"

namespace clpack::sdk {

const char* origin_name(clpack_origin origin);
const char* outcome_name(clpack_outcome outcome);

// What one load tried, and why. It holds no code, but for a build log that the caller asked for.
class Report {
 public:
  Report(std::shared_ptr<const Index> index, std::string_view program, std::string_view options);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  void add(size_t device, const schema::Entry& entry, clpack_origin origin, clpack_outcome outcome,
           std::string reason);
  void add_note(std::string_view note);
  void add_build_log(std::string_view log) { build_log_ += log; }

  // The pack does not know the kernels of a text that calls a library.
  void forget_kernels() { kernels_ = nullptr; }

  // The load as a whole has failed, so the report has no origin.
  void fail(std::string_view why);

  clpack_origin origin() const { return origin_; }
  const std::string& text() const { return text_; }
  const std::string& build_log() const { return build_log_; }
  const std::vector<clpack_candidate>& candidates() const { return candidates_; }
  const schema::KernelSet* kernel_set() const { return kernels_; }  // null after a failure
  const auto& kernels() const { return items(kernels_ != nullptr ? kernels_->kernels() : nullptr); }

 private:
  std::shared_ptr<const Index> index_;
  clpack_origin origin_ = CLPACK_ORIGIN_NONE;
  const schema::KernelSet* kernels_ = nullptr;
  std::vector<clpack_candidate> candidates_;
  std::list<std::string> reasons_;  // the candidates point into them
  std::string text_;
  std::string build_log_;
};

}  // namespace clpack::sdk
