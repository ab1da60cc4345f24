#include <sys/mman.h>

#include <algorithm>
#include <fstream>

#include "packer/audit/source_identifiers.hpp"
#include "packer/audit/source_search.hpp"
#include "packer/audit/strings.hpp"
#include "packer/manifest/manifest.hpp"
#include "packer/plan/constant_defaults.hpp"
#include "packer/plan/include_scan.hpp"
#include "packer/plan/variants.hpp"
#include "packer/support/device_answers.hpp"
#include "packer/support/device_json.hpp"
#include "packer/targets/amd/code_object.hpp"
#include "packer/targets/intel/zebin.hpp"
#include "packer/targets/nvidia/cubin.hpp"
#include "packer/targets/nvidia/ptx.hpp"
#include "packer/targets/spirv/module.hpp"
#include "sdk/format/index.hpp"
#include "tests/fuzz/targets.hpp"

namespace clpack::fuzz {
namespace {

// Copying a view shows the address sanitizer whether it dangles.
void touch(std::string_view text) {
  static std::string copy;
  copy = text;
}

void fuzz_device_list(ByteView input) {
  const auto devices = packer::parse_device_list(sdk::text_of(input), "input");
  bool same = false;
  accepts([&] {
    same = packer::parse_device_list(packer::format_device_list(devices), "output") == devices;
  });
  promise(same, "a device list is written as it is read");
  packer::parse_device_profile(sdk::text_of(input), "input");
}

void fuzz_manifest(ByteView input) {
  constexpr uint64_t kMostEntries = 200;
  const packer::Manifest manifest = packer::parse_manifest(sdk::text_of(input), "/a/clpack.toml");
  for (const packer::ProgramSettings& program : manifest.programs) {
    if (packer::count_entries(program, manifest.targets, false) > kMostEntries) continue;
    packer::expand_variants(program, manifest.targets, false);
    packer::ProgramPlan plan;
    plan.settings = &program;
    plan.constants = packer::resolve_constants(program, {});
    packer::prebuilt_constants(plan);
  }
}

// What `clpack scan` does with a source, and with a shipped file that holds it.
void search_for_itself(std::string_view text) {
  static const std::string file = "/proc/self/fd/" + std::to_string(memfd_create("shipped", 0));
  std::ofstream(file, std::ios::binary) << text;
  packer::SourceSearch search;
  search.add_source("input.cl", text);
  for (const auto& [name, percent] : search.search(file).sources)
    promise(percent <= 100, "a file holds no more than all of a source");
}

// The scans for includes and for constants' defaults, and the audit's reader of source with its
// lexer.
void fuzz_source(ByteView input) {
  search_for_itself(sdk::text_of(input));
  packer::scan_includes(sdk::text_of(input));
  packer::audit::SourceIdentifiers words;
  words.add_source(sdk::text_of(input));
  for (const auto& name : words.names) touch(name.first);
  std::ranges::for_each(words.comments, touch);
  std::ranges::for_each(words.lines, touch);
  std::ranges::for_each(words.literals, touch);

  packer::ProgramSettings program;
  program.constants.emplace_back().constant.name = "N";
  packer::Sources sources;
  sources.files.push_back({{}, "input.cl", std::string(sdk::text_of(input))});
  packer::resolve_constants(program, sources);
}

void fuzz_audit(ByteView input) {
  try {
    packer::audit::find_strings(input,
                                [](const packer::audit::Found& found) { touch(found.text); });
  } catch (const packer::audit::Unreadable& unreadable) {
    touch(unreadable.what());
  }
}

void fuzz_ptx(ByteView input) {
  const std::string text = packer::read_ptx(input).text();
  for (const schema::Patch& patch : packer::find_ptx_constants(text, 2)) {
    promise(patch.constant() < 2 && patch.offset() + sdk::kPatchSize <= text.size(),
            "a patch lies inside its PTX");
  }
  packer::read_ptx(input, 32);
}

void fuzz_gpu_binary(ByteView input) {
  for (const auto read :
       {packer::read_cubin, packer::read_amd_code_object, packer::read_intel_binary}) {
    accepts([&] { promise(std::ranges::is_sorted(read(input).kernels), "kernels are sorted"); });
  }
}

void fuzz_spirv(ByteView input) {
  packer::Job job;
  job.constants.emplace_back().type = schema::ConstantType::Int;
  if (input.size() % 8 == 0) job.constant_bits = std::vector<uint64_t>{7};
  packer::finish_spirv_file(input, job, 64);
}

}  // namespace

Targets packer_targets() {
  return {{"device_list", fuzz_device_list},
          {"manifest", fuzz_manifest},
          {"source", fuzz_source},
          {"audit", fuzz_audit},
          {"ptx", fuzz_ptx},
          {"gpu_binary", fuzz_gpu_binary},
          {"spirv", fuzz_spirv}};
}

}  // namespace clpack::fuzz
