#include "packer/targets/spirv/device_classes.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"
#include "sdk/drivers/vendor.hpp"

namespace clpack::packer {
namespace {

using Classes = std::vector<DeviceClass>;

// Each costs one run of the preprocessor.
constexpr size_t kMostCombinations = 1024;

struct OpenQuestion {
  std::string feature;
};

bool is_version(std::string_view feature) { return feature.starts_with("CL_VERSION_"); }
bool is_driver(std::string_view feature) { return feature.starts_with(sdk::driver_feature("")); }

// Whether a device that has, or lacks, `feature` must lack `other`.
bool implies_absence(const std::string& feature, bool has, const std::string& other) {
  if (has) return is_driver(feature) && is_driver(other) && other != feature;
  return is_version(feature) && is_version(other) && other > feature;
}

// The classes, simplified for devices that have, or lack, `feature`. No class names that feature.
Classes restricted(Classes classes, const std::string& feature, bool has) {
  const auto is_absent = [&](const std::string& other) {
    return implies_absence(feature, has, other);
  };
  std::erase_if(classes,
                [&](const auto& one) { return std::ranges::any_of(one.needs, is_absent); });
  for (DeviceClass& one : classes) std::erase_if(one.lacks, is_absent);
  return classes;
}

// Joins the classes of the devices with `feature` and without it. If the feature makes no
// difference, no class names it.
Classes joined(const std::string& feature, Classes with, Classes without) {
  if (restricted(with, feature, false) == without) return with;
  if (restricted(without, feature, true) == with) return without;
  for (DeviceClass& one : with) one.needs.insert(feature);
  for (DeviceClass& one : without) one.lacks.insert(feature);
  with.insert(with.end(), without.begin(), without.end());
  return with;
}

class Classifier {
 public:
  explicit Classifier(const std::function<size_t(const PartlyKnownDevice&)>& outcome_on)
      : outcome_on_(outcome_on) {}

  Classes classify(const PartlyKnownDevice& device) {
    std::string feature;
    try {
      const size_t outcome = outcome_on_(device);
      count_combination();
      return {{{}, {}, outcome}};
    } catch (const OpenQuestion& question) {
      feature = question.feature;
    }
    asked_.insert(feature);
    const auto classify_if = [&](bool has) {
      PartlyKnownDevice narrower = device;
      narrower.answers[feature] = has;
      return classify(narrower);
    };
    Classes with = classify_if(true);
    return joined(feature, std::move(with), classify_if(false));
  }

 private:
  void count_combination() {
    if (++combinations_ <= kMostCombinations) return;
    fail(
        "the source tells too many kinds of device apart to make a SPIR-V module for each: it "
        "tests {}. List the macros to define in the manifest's `extensions`",
        sdk::join(asked_, ", "));
  }

  const std::function<size_t(const PartlyKnownDevice&)>& outcome_on_;
  Features asked_;
  size_t combinations_ = 0;
};

}  // namespace

std::optional<bool> PartlyKnownDevice::known(const std::string& feature) const {
  for (const auto& [asked, answer] : answers) {
    if (asked == feature) return answer;
    if (implies_absence(asked, answer, feature)) return false;
  }
  return std::nullopt;
}

bool PartlyKnownDevice::has(const std::string& feature) const {
  if (const std::optional<bool> answer = known(feature)) return *answer;
  throw OpenQuestion{feature};  // NOLINT(*-exception-baseclass): no handler of errors may catch it.
}

std::vector<DeviceClass> classify_devices(
    const std::function<size_t(const PartlyKnownDevice&)>& outcome_on) {
  return Classifier(outcome_on).classify({});
}

std::string describe_devices(const DeviceClass& devices) {
  Strings parts;
  if (!devices.needs.empty()) parts.push_back("with " + sdk::join(devices.needs, ", "));
  if (!devices.lacks.empty()) parts.push_back("without " + sdk::join(devices.lacks, ", "));
  return parts.empty() ? "all devices" : "devices " + sdk::join(parts, " and ");
}

}  // namespace clpack::packer
