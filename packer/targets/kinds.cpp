#include "packer/targets/kinds.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "packer/model/flags.hpp"
#include "packer/support/files.hpp"
#include "packer/support/messages.hpp"
#include "packer/targets/amd/kind.hpp"
#include "packer/targets/intel/kind.hpp"
#include "packer/targets/local/kind.hpp"
#include "packer/targets/nvidia/kind.hpp"
#include "packer/targets/spirv/kind.hpp"

namespace clpack::packer {
namespace {

const TargetKind* find_kind(std::string_view name) {
  const auto found = std::ranges::find(target_kinds(), name, &TargetKind::name);
  return found != target_kinds().end() ? *found : nullptr;
}

std::string suggest_kind(std::string_view misspelt) {
  std::vector<std::string_view> names;
  for (const TargetKind* kind : target_kinds()) names.push_back(kind->name);
  return suggestion(misspelt, names);
}

}  // namespace

std::span<const TargetKind* const> target_kinds() {
  static const std::array kKinds = {&spirv_kind(), &spirv32_kind(), &local_kind(), &nvidia_kind(),
                                    &ptx_kind(),   &amd_kind(),     &intel_kind()};
  return kKinds;
}

const TargetKind& kind_of(const Target& target) {
  const TargetKind* kind = find_kind(target.kind);
  if (kind == nullptr) fail("'{}' is no target", target.name);
  return *kind;
}

bool target_matches(const std::string& pattern, const std::string& target) {
  const std::string kind = Target(target).kind;
  return pattern == target || pattern == kind || pattern == kind + ":*" ||
         (is_target_pattern(pattern) && fnmatch(pattern.c_str(), target.c_str(), 0) == 0);
}

std::optional<std::string> target_problem(const std::string& word) {
  const Target target(word);
  const TargetKind* kind = find_kind(target.kind);
  if (kind == nullptr) return fmt::format("'{}' is no target; {}", word, suggest_kind(target.kind));
  if (word == kind->name && kind->device != TargetKind::Device::Required) return std::nullopt;
  if (kind->device == TargetKind::Device::Never) {
    return fmt::format("'{}' is no target; did you mean '{}'?", word, kind->name);
  }
  if (!target.device.empty() && !is_target_pattern(word)) return std::nullopt;
  return fmt::format("'{}' needs a name after a colon, as in {}", word, kind->example);
}

std::optional<std::string> target_pattern_problem(const std::string& pattern) {
  if (!is_target_pattern(pattern)) return target_problem(pattern);
  const std::string kind = Target(pattern).kind;
  const auto matches = [&](const TargetKind* known) {
    return target_matches(kind, std::string(known->name));
  };
  if (kind.starts_with('*') || std::ranges::any_of(target_kinds(), matches)) return std::nullopt;
  return fmt::format("'{}' can match no target; {}", pattern, suggest_kind(kind));
}

Payload import_binary(const Target& target, const Path& file, const Job& job, const Tools& tools) {
  const TargetKind& kind = kind_of(target);
  const Bytes bytes = read_bytes(file);
  try {
    if (kind.import == nullptr) {
      fail("only spirv, ptx:, nvidia:, amd: and intel: binaries say what they run on");
    }
    Payload payload = kind.import(target, bytes, job, tools);
    payload.target.made_by = "imported";
    payload.replay = kind.replay != nullptr ? kind.replay(job.flags)
                                            : route_flags(job.flags, kind.flag_prefix).replay;
    return payload;
  } catch (const Error& error) {
    fail("{} cannot be imported as {}: {}", file.filename().string(), target.name, error.what());
  }
}

}  // namespace clpack::packer
