#include "sdk/load/report.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::sdk {

const char* origin_name(clpack_origin origin) {
  switch (origin) {
    case CLPACK_ORIGIN_NATIVE:
      return "native";
    case CLPACK_ORIGIN_CACHE:
      return "cache";
    case CLPACK_ORIGIN_PTX:
      return "ptx";
    case CLPACK_ORIGIN_SPIRV:
      return "spirv";
    case CLPACK_ORIGIN_TRANSLATED:
      return "translated";
    default:
      return "none";
  }
}

const char* outcome_name(clpack_outcome outcome) {
  return std::array{"skipped", "failed", "chosen"}.at(outcome);
}

Report::Report(std::shared_ptr<const Index> index, std::string_view program,
               std::string_view options)
    : index_(std::move(index)), text_(concat(program, options.empty() ? "" : " ", options, '\n')) {}

void Report::add(size_t device, const schema::Entry& entry, clpack_origin origin,
                 clpack_outcome outcome, std::string reason) {
  const char* target = index_->target(entry).name()->c_str();
  const std::string line =
      concat("  device ", device, ": ", origin_name(origin), " from ", target, ": ",
             outcome_name(outcome), reason.empty() ? "" : ": ", reason, '\n');
  if (!text_.ends_with(line)) text_ += line;  // a target's modules often give the same line
  candidates_.push_back(
      {device, target, origin, outcome, reasons_.emplace_back(std::move(reason)).c_str()});
  if (outcome != CLPACK_OUTCOME_CHOSEN) return;
  origin_ = std::max(origin_, origin);
  kernels_ = &index_->kernels(entry);
}

void Report::add_note(std::string_view note) { text_ += concat("  ", note, '\n'); }

void Report::fail(std::string_view why) {
  origin_ = CLPACK_ORIGIN_NONE;
  kernels_ = nullptr;
  add_note(why);
}

}  // namespace clpack::sdk
