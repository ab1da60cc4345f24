#include "packer/cli/run_report.hpp"

#include <map>
#include <set>

#include "packer/cli/output.hpp"
#include "packer/cli/subcommand.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/base/text.hpp"
#include "sdk/select/request.hpp"

namespace clpack::packer {
namespace {

using layer::EventKind;
using KernelNames = std::set<std::string, std::less<>>;

KernelNames kernels_in(const sdk::Index& index, const schema::Program& program) {
  KernelNames names;
  for (const schema::Variant* variant : sdk::items(program.variants())) {
    for (const schema::Entry* entry : sdk::items(variant->entries())) {
      for (const schema::Kernel* kernel : sdk::items(index.kernels(*entry).kernels())) {
        names.emplace(sdk::view(kernel->name()));
      }
    }
  }
  return names;
}

// The variants and kernels that a run has tried.
struct Tried {
  std::set<const schema::Variant*> variants;
  std::map<const schema::Program*, KernelNames> kernels;

  // `load` is a program's name, which may have spaces, and its options.
  KernelNames& add(const sdk::Index& index, std::string_view load) {
    std::string_view name = load;
    while (index.find_program(name) == nullptr && sdk::contains(name, " ")) {
      name = name.substr(0, name.rfind(' '));
    }
    const sdk::Request request = sdk::resolve_request(index, name, load.substr(name.size()));
    variants.insert(request.variant);
    return kernels[request.program];
  }
};

Tried tried_in(const ApplicationRun& run, const sdk::Index& index, bool compared) {
  Tried tried;
  for (const auto& [kind, load, kernel] : run.events) {
    if (kind != (compared ? EventKind::kSame : EventKind::kServed) || load.empty()) continue;
    tried.add(index, load).insert(kernel);
  }
  return tried;
}

// A pass says nothing of the rest, which may be most of the pack.
void print_coverage(const Tried& tried, const sdk::Index& index, bool compared) {
  size_t variant_count = 0;
  size_t kernel_count = 0;
  size_t tried_kernel_count = 0;
  Strings lines;
  for (const schema::Program* program : index.programs()) {
    const std::string_view name = sdk::view(program->name());
    const auto found = tried.kernels.find(program);
    KernelNames untried = kernels_in(index, *program);
    variant_count += sdk::items(program->variants()).size();
    kernel_count += untried.size();
    if (found != tried.kernels.end()) {
      for (const std::string& kernel : found->second) tried_kernel_count += untried.erase(kernel);
    }
    if (compared && !untried.empty()) {
      lines.push_back(fmt::format("{}: {}", name, sdk::join(untried, ", ")));
    }
    for (const schema::Variant* variant : sdk::items(program->variants())) {
      const std::string_view options = sdk::view(variant->options());
      const bool is_listed = compared && sdk::items(program->variants()).size() == 1;
      if (tried.variants.contains(variant) || is_listed) continue;
      lines.push_back(fmt::format("{} with {}", name, options.empty() ? "no options" : options));
    }
  }
  const char* verb = compared ? "compared" : "loaded";
  if (!lines.empty())
    fmt::print(stderr, "clpack: never {}:\n  {}\n", verb, sdk::join(lines, "\n  "));
  const std::string kernels =
      fmt::format("{} of {} and ", tried_kernel_count, counted(kernel_count, "kernel"));
  fmt::print(stderr, "clpack: {} {}{} of {}.\n", verb, compared ? kernels : "",
             tried.variants.size(), counted(variant_count, "variant"));
}

Strings launches_cut_short(const ApplicationRun& run) {
  std::map<std::string_view, std::ptrdiff_t> unfinished;
  for (const layer::Event& event : run.events) {
    if (event.kind == EventKind::kLaunchBegun) ++unfinished[event.text];
    if (event.kind == EventKind::kLaunchEnded) --unfinished[event.text];
  }
  Strings texts;
  for (const auto& [name, count] : unfinished) {
    if (count == 0) continue;
    texts.push_back(fmt::format("kernel '{}' was not compared: its process ended meanwhile", name));
  }
  return texts;
}

}  // namespace

bool has_kernel(const sdk::Index& index, std::string_view name) {
  return std::any_of(index.programs().begin(), index.programs().end(), [&](const auto* program) {
    return kernels_in(index, *program).contains(name);
  });
}

void report_run(const ApplicationRun& run, const sdk::Index& index, bool compared) {
  const Strings missing = run.texts(EventKind::kNotServed);
  const Strings faults = run.texts(EventKind::kFault);
  Strings uncompared = run.texts(EventKind::kUncompared);
  std::ranges::move(launches_cut_short(run), std::back_inserter(uncompared));
  for (const std::string& text : run.texts(EventKind::kWarning)) print_warning(text);
  for (const std::string& text : missing) fmt::print(stderr, "clpack: not in the pack: {}\n", text);
  for (const std::string& text : faults) fmt::print(stderr, "clpack: {}\n", text);
  for (const std::string& text : uncompared) fmt::print(stderr, "clpack: {}\n", text);

  const size_t served = run.count(EventKind::kServed);
  const size_t builds = served + run.count(EventKind::kNotServed);
  const size_t same = run.count(EventKind::kSame);
  fmt::print(stderr, "clpack: {} of {} came from the pack{}.\n", served, counted(builds, "build"),
             compared ? fmt::format(", and {} the same as from source",
                                    counted(same, "launch gave", "launches gave"))
                      : "");
  if (builds != 0) print_coverage(tried_in(run, index, compared), index, compared);

  if (!run.gaps.empty()) fail("{}", sdk::join(run.gaps, "; "));
  if (compared && !(faults.empty() && missing.empty())) {
    fail("{} failed the comparison, and {} not in the pack", counted(faults.size(), "kernel"),
         counted(missing.size(), "program was", "programs were"));
  }
  if (!uncompared.empty()) {
    fail("{} could not be compared. Name each with --skip to pass without it",
         counted(uncompared.size(), "kernel"));
  }
  if (run.status != 0 && !compared) throw ExitStatus{run.status};
  if (run.status != 0) fail("the application ended with status {}", run.status);
  if (builds == 0) fail("nothing was tried: {}", why_no_builds(run));
  if (compared && same == 0) fail("no launch was compared");
}

}  // namespace clpack::packer
