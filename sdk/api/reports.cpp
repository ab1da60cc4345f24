#include "sdk/api/boundary.hpp"
#include "sdk/load/support_log.hpp"

namespace sdk = clpack::sdk;

namespace {

const clpack::schema::Kernel* kernel_at(const clpack_report* report, size_t kernel) {
  return report != nullptr ? sdk::table_at(report->kernels(), kernel) : nullptr;
}

const auto& arguments_of(const clpack_report* report, size_t kernel) {
  const auto* found = kernel_at(report, kernel);
  return sdk::items(found != nullptr ? found->arguments() : nullptr);
}

}  // namespace

const char* clpack_origin_name(clpack_origin origin) { return sdk::origin_name(origin); }

void clpack_report_destroy(clpack_report* report) { delete report; }

clpack_origin clpack_report_origin(const clpack_report* report) {
  return report != nullptr ? report->origin() : CLPACK_ORIGIN_NONE;
}

const char* clpack_report_text(const clpack_report* report) {
  return report != nullptr ? report->text().c_str() : "";
}

const char* clpack_report_build_log(const clpack_report* report) {
  return report != nullptr ? report->build_log().c_str() : "";
}

size_t clpack_report_candidate_count(const clpack_report* report) {
  return report != nullptr ? report->candidates().size() : 0;
}

const clpack_candidate* clpack_report_candidate(const clpack_report* report, size_t candidate) {
  return candidate < clpack_report_candidate_count(report) ? &report->candidates()[candidate]
                                                           : nullptr;
}

size_t clpack_report_kernel_count(const clpack_report* report) {
  return report != nullptr ? report->kernels().size() : 0;
}

const char* clpack_report_kernel_name(const clpack_report* report, size_t kernel) {
  const auto* found = kernel_at(report, kernel);
  return found != nullptr ? found->name()->c_str() : nullptr;
}

size_t clpack_report_argument_count(const clpack_report* report, size_t kernel) {
  return arguments_of(report, kernel).size();
}

const char* clpack_report_argument_name(const clpack_report* report, size_t kernel,
                                        size_t argument) {
  const auto* found = sdk::table_at(arguments_of(report, kernel), argument);
  return found != nullptr ? found->name()->c_str() : nullptr;
}

const char* clpack_report_argument_type(const clpack_report* report, size_t kernel,
                                        size_t argument) {
  const auto* found = sdk::table_at(arguments_of(report, kernel), argument);
  return found != nullptr ? found->type()->c_str() : nullptr;
}

clpack_status clpack_set_log(clpack_log_callback callback, void* user) {
  return clpack::sdk::guarded([&] { clpack::sdk::set_log_callback(callback, user); });
}
