#include "sdk/load/device_walk.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/drivers/driver_caches.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/drivers/vendor.hpp"
#include "sdk/load/specialize.hpp"
#include "sdk/select/identity.hpp"
#include "sdk/spirv/one_kernel.hpp"
#include "sdk/translate/translate.hpp"

namespace clpack::sdk {

DeviceWalk::DeviceWalk(const Pack& pack, const Request& request, const KnownDevice& device,
                       size_t position, const LoadSettings& settings, Report& report,
                       const OneKernel* one_kernel)
    : pack_(pack),
      request_(request),
      device_(device),
      position_(position),
      settings_(settings),
      report_(report),
      one_kernel_(one_kernel) {
  report.add_note(concat("device ", position, " is ", describe(device.identity)));
  std::vector<Step> portable;
  for (Candidate& candidate : rank_candidates(pack.index(), request, device.identity)) {
    const Step step{candidate.entry, candidate.origin};
    if (candidate.mismatch) {
      note(step, CLPACK_OUTCOME_SKIPPED, std::move(*candidate.mismatch));
    } else if (step.origin == CLPACK_ORIGIN_NATIVE) {
      steps_.push_back(step);
    } else {
      const bool is_new = std::ranges::count(portable, step.entry, &Step::entry) == 0;
      if (pack.cache() != nullptr && is_new) {
        steps_.push_back({step.entry, CLPACK_ORIGIN_CACHE});
        if (one_kernel != nullptr) steps_.push_back({step.entry, CLPACK_ORIGIN_CACHE, true});
      }
      portable.push_back(step);
    }
  }
  steps_.insert(steps_.end(), portable.begin(), portable.end());
}

schema::Form DeviceWalk::form() const {
  const schema::Form packed = pack_.index().target(entry()).form();
  if (folder_build_ && !loads_as_binary(folder_build_->entry().kind)) return packed;
  const bool built_here = steps_[current_].origin == CLPACK_ORIGIN_CACHE || !assembled_.empty();
  return built_here ? vendor_of(device_.identity).cached_form(packed) : packed;
}

std::optional<std::string_view> DeviceWalk::single_kernel() const {
  return steps_[current_].is_single_kernel ? std::optional(one_kernel_->name) : std::nullopt;
}

bool DeviceWalk::gives_text() const {
  if (folder_build_) return folder_build_->entry().kind == InputKind::kText;
  return steps_[current_].origin == CLPACK_ORIGIN_TRANSLATED && assembled_.empty();
}

std::string DeviceWalk::text_options() const {
  const Device& device = device_.identity;
  std::string options = vendor_of(device).text_options(device, text_language_, replay(),
                                                       device.features.contains("CL_VERSION_3_0"));
  const size_t version = options.find("CL3.0");
  if (version != std::string::npos &&
      needs_unlisted_opencl_c_2(pack_.index().target(entry()), device)) {
    options[version + 2] = '2';
  }
  return options;
}

void DeviceWalk::note(const Step& step, clpack_outcome outcome, std::string reason) {
  report_.add(position_, *step.entry, step.origin, outcome, std::move(reason));
}

void DeviceWalk::skip(std::string reason) {
  note(steps_[current_++], CLPACK_OUTCOME_SKIPPED, std::move(reason));
}

void DeviceWalk::stop_at_next_allowed() {
  while (current_ < steps_.size()) {
    if (!settings_.allows(origin())) {
      skip("the application does not allow this origin");
      continue;
    }
    if (pack_.allows_driver_caches()) return;
    auto risk = driver_cache_risk(device_.identity, form());
    if (!risk) return;
    driver_cache_risk_ = *risk;
    skip(std::move(*risk));
  }
  if (!driver_cache_risk_.empty()) fail(CLPACK_ERROR_DRIVER_CACHE, driver_cache_risk_);
  fail(CLPACK_ERROR_NO_CANDIDATE, explain_no_candidate(pack_.index(), request_, device_.identity),
       refusals_, settings_.origins != 0 ? " The application allows only some origins." : "");
}

Secret DeviceWalk::read_payload() {
  folder_build_.reset();
  native_folder_.reset();
  for (;;) {
    stop_at_next_allowed();
    if (steps_[current_].origin != CLPACK_ORIGIN_CACHE) return read_from_pack();
    LocalCache::Lookup found = pack_.cache()->find(cache_binding());
    if (!found.binary.empty()) {
      crash_guard_ = std::move(found.crash_guard);
      return read_from_cache(std::move(found.binary));
    }
    skip(found.problem.value_or("it is not in the cache"));
  }
}

void DeviceWalk::find_payload() {
  stop_at_next_allowed();
  while (steps_[current_].origin == CLPACK_ORIGIN_CACHE &&
         !pack_.cache()->contains(cache_binding())) {
    skip("it is not in the cache");
    stop_at_next_allowed();
  }
}

Secret DeviceWalk::read_from_cache(Secret entry) {
  folder_build_ = FolderBuild::restore(device_.identity, entry);
  if (!folder_build_) return entry;
  text_language_ = static_cast<int>(folder_build_->entry().language);
  return Secret(folder_build_->entry().input);
}

Secret DeviceWalk::read_from_pack() {
  if (!assembled_.empty()) return Secret(ByteView(assembled_));
  Secret payload = pack_.reader().read_payload(entry().blob());
  const Vendor& vendor = vendor_of(device_.identity);
  if (form() == schema::Form::DriverBinary && vendor.folder_layout() != nullptr &&
      settings_.allows(CLPACK_ORIGIN_CACHE)) {
    native_folder_ = vendor.folder_layout()->program_folder_named_in(payload);
  }
  if (!is_portable(form())) return payload;
  specialize(payload, form(), entry(), request_);
  if (one_kernel_ != nullptr && form() == schema::Form::Spirv) cut_if_worthwhile(payload);
  std::optional<Secret> assembled;
  if (gives_text()) {
    payload = translate(payload);
    assembled = vendor.compile(device_.identity, payload, text_options());
  } else if (!steps_[current_].leaves_assembling_to_driver) {
    if (form() == schema::Form::Spirv)
      payload = vendor.adapt_spirv(std::move(payload), device_.identity);
    assembled = vendor.assemble(device_.id, device_.identity, payload);
  }
  if (pack_.cache() != nullptr) {
    const InputKind kind = gives_text() ? InputKind::kText : InputKind::kSpirv;
    folder_build_ = FolderBuild::start(device_.identity,
                                       {kind, static_cast<uint32_t>(text_language_), payload, {}});
  }
  if (!assembled) return payload;
  assembled_ = std::move(*assembled);
  return Secret(ByteView(assembled_));
}

void DeviceWalk::cut_if_worthwhile(Secret& module) {
  std::optional<Secret> cut = spirv::cut_to_kernel(module, one_kernel_->name);
  if (!cut || !one_kernel_->is_worth_cutting(cut->size(), module.size())) return;
  module = std::move(*cut);
  steps_[current_].is_single_kernel = true;
}

Secret DeviceWalk::translate(ByteView module) {
  try {
    const Device& device = device_.identity;
    Translation translation = vendor_of(device).translate(module, device);
    text_language_ = translation.language;
    return std::move(translation.text);
  } catch (const Untranslatable& error) {
    throw Refusal(concat("it takes OpenCL C, but ", error.what()));
  }
}

void DeviceWalk::check_build() const {
  if (folder_build_) folder_build_->check_files_were_used();
}

void DeviceWalk::refuse(std::string_view why) {
  const Step& step = steps_[current_];
  const bool cached = step.origin == CLPACK_ORIGIN_CACHE;
  crash_guard_.reset();
  if (cached) pack_.cache()->drop(cache_binding());
  note(step, CLPACK_OUTCOME_FAILED, concat(why, cached ? "; the entry was dropped" : ""));
  refusals_ += concat(" The driver refused ", origin_name(step.origin), ": ", why, ".");
  // The driver may still build the PTX whose cubin it refused, but it would keep a copy.
  const bool retries =
      step.origin == CLPACK_ORIGIN_PTX && !assembled_.empty() && pack_.allows_driver_caches();
  assembled_ = {};
  folder_build_.reset();
  if (retries) {
    steps_[current_].leaves_assembling_to_driver = true;
  } else {
    ++current_;
  }
}

void DeviceWalk::choose() {
  crash_guard_.reset();
  note(steps_[current_], CLPACK_OUTCOME_CHOSEN, single_kernel() ? "for this kernel alone" : "");
  for (size_t later = current_ + 1; later < steps_.size(); ++later) {
    note(steps_[later], CLPACK_OUTCOME_SKIPPED, "it is not needed");
  }
  if (const auto gap = driver_cache_warning(device_.identity, form())) report_.add_note(*gap);
}

void DeviceWalk::fill_cache(cl_program program) {
  const bool is_built_here = steps_[current_].origin > CLPACK_ORIGIN_CACHE;
  if (pack_.cache() == nullptr || (!is_built_here && !folder_build_ && !native_folder_)) return;
  try {
    store_in_cache(program);
  } catch (const std::exception& error) {
    // The program is built, so not even lack of memory need fail a load.
    if (settings_.fill_cache)
      fail(CLPACK_ERROR_IO, "the build could not be cached: ", error.what());
    return report_.add_note(concat("the build was not cached: ", error.what()));
  }
  if (is_built_here) report_.add_note("the build was stored in the cache");
}

void DeviceWalk::store_in_cache(cl_program program) {
  if (native_folder_) {
    return cache_launches_of_binary(device_.identity, *native_folder_, *pack_.cache(),
                                    cache_binding());
  }
  const Vendor& vendor = vendor_of(device_.identity);
  if (assembled_.empty() && vendor.cached_form(form()) != schema::Form::DriverBinary) {
    fail(CLPACK_ERROR_IO, "the driver gives no machine code for PTX");
  }
  if (folder_build_) {
    return folder_build_->keep(*pack_.cache(), cache_binding(),
                               {program, device_.id, std::string(replay())}, settings_.fill_cache);
  }
  pack_.cache()->store(cache_binding(), [&] {
    return assembled_.empty() ? program_binary(program, device_.id) : std::move(assembled_);
  });
}

// The pack, its release and the program's name are left out, so an unchanged program keeps its
// entry.
Digest DeviceWalk::cache_binding() const {
  const Device& device = device_.identity;
  FieldHash hash("clpack/1 cache binding");
  hash.add(pack_.index().payload_digest(entry().blob()));
  hash.add(replay());
  hash.add(uint64_t{request_.constants.size()});
  for (const uint64_t bits : request_.constants) hash.add(bits);
  hash.add(device.platform).add(device.platform_version).add(device.name).add(device.vendor);
  hash.add(device.version).add(device.driver_version).add(device.host_cpu).add(device.architecture);
  if (const auto kernel = single_kernel()) hash.add("one kernel").add(*kernel);
  hash.add(CLPACK_VERSION);  // which decides what the driver is given
  return hash.add(join(device.features, " ")).finish();
}

}  // namespace clpack::sdk
