#include "packer/model/objects.hpp"

#include <algorithm>

#include "packer/model/flags.hpp"
#include "sdk/select/object_flag.hpp"

namespace clpack::packer {

void take_object_options(Job& job, size_t object_count) {
  constexpr const char* kCorrectRounding = "-cl-fp32-correctly-rounded-divide-sqrt";
  job.object_options.resize(object_count);
  for (size_t i = 0; i < object_count; ++i) {
    const std::string start = sdk::object_flag(i) + '=';
    const auto flag =
        std::ranges::find_if(job.flags, [&](const auto& one) { return one.starts_with(start); });
    if (flag == job.flags.end()) continue;
    job.object_options[i] = flag->substr(start.size());
    job.flags.erase(flag);
  }
  for (const std::string& flag : job.flags) {
    if (!flag.starts_with(sdk::kObjectFlag)) continue;
    fail("program '{}' has {} [[object]] tables, so it cannot take {}. Record it again",
         job.program, object_count, flag);
  }

  const int shared = language_of(job.flags);
  int newest = shared;
  for (const std::string& options : job.object_options) {
    const Strings own = sdk::parse_options(options).flags;
    newest = std::max(newest, language_of(own));
    if (std::ranges::count(own, kCorrectRounding) >
        std::ranges::count(job.flags, kCorrectRounding)) {
      job.flags.emplace_back(kCorrectRounding);
    }
  }
  if (newest == shared) return;
  std::erase(job.flags, language_flag(shared));
  job.flags.push_back(language_flag(newest));
  for (std::string& options : job.object_options) options.insert(0, language_flag(shared) + ' ');
}

Job object_job(const Job& job, const Strings& flags, size_t position) {
  sdk::Options own = sdk::parse_options(job.object_options.at(position));
  Job object = job;
  object.sources = {job.sources, &job.sources->objects.at(position)};
  object.flags = flags;
  object.flags.insert(object.flags.end(), own.flags.begin(), own.flags.end());
  object.undefined.insert(object.undefined.end(), own.undefined.begin(), own.undefined.end());
  own.defines.merge(object.defines);
  object.defines = std::move(own.defines);
  return object;
}

}  // namespace clpack::packer
