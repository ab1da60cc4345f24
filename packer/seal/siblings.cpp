#include "packer/seal/siblings.hpp"

#include <algorithm>
#include <set>

#include "sdk/base/parallel.hpp"

namespace clpack::packer {
namespace {

constexpr int kTrialLevel = 3;
constexpr size_t kBasesToTry = 6;

// A base is decompressed on every load of its dependants, so it must save a good part...
constexpr double kWorthwhileShare = 0.6;
// ...and not be much larger than they are.
constexpr uint64_t kLargestBaseFactor = 4;
// Nothing better is likely to turn up.
constexpr double kNearCopyShare = 0.15;

void choose_bases(const std::vector<uint32_t>& family, const FrameStore& frames,
                  std::vector<PlannedBlob>& blobs) {
  std::vector<uint32_t> bases;  // the latest to be used is first
  for (const uint32_t member : family) {
    PlannedBlob& blob = blobs[member];
    const auto trial = [&](const PayloadFile* base) {
      return static_cast<double>(frames.ensure({blob.payload, base, kTrialLevel}));
    };
    const double alone = bases.empty() ? 0 : trial(nullptr);
    double best = alone * kWorthwhileShare;
    uint32_t chosen = member;
    for (const uint32_t base : bases) {
      if (best <= alone * kNearCopyShare) break;
      if (blobs[base].payload->size > blob.payload->size * kLargestBaseFactor) continue;
      const double size = trial(blobs[base].payload);
      if (size >= best) continue;
      best = size;
      chosen = base;
    }
    if (chosen != member) blob.base = chosen + 1;
    std::erase(bases, chosen);
    bases.insert(bases.begin(), chosen);
    bases.resize(std::min(bases.size(), kBasesToTry));
  }
}

}  // namespace

std::vector<PlannedBlob> plan_blobs(const Contents& contents, const FrameStore& frames,
                                    size_t threads) {
  std::vector<PlannedBlob> blobs;
  std::vector<std::vector<uint32_t>> families;
  std::set<Digest> seen;
  for (const ProgramDraft& program : contents.programs) {
    std::map<schema::Form, std::vector<uint32_t>> by_form;
    for (const auto& variant : program.variants) {
      for (const EntryDraft& entry : variant.second) {
        if (!seen.insert(entry.payload.digest).second) continue;
        by_form[entry.target.form].push_back(static_cast<uint32_t>(blobs.size()));
        blobs.push_back({&entry.payload});
      }
    }
    for (auto& family : by_form) families.push_back(std::move(family.second));
  }
  sdk::parallel_for(families.size(), threads,
                    [&](size_t i) { choose_bases(families[i], frames, blobs); });
  return blobs;
}

}  // namespace clpack::packer
