// clpack for C++17: a header-only owner of the handles in clpack.h, which documents each call.
//
//     auto keys = clpack::Keys::from_files("acme.sign.pub", "acme.product.pem");
//     auto pack = clpack::Pack::open("app.clpack", keys);  // before OpenCL starts
//     clpack::Program blur = pack.load(context, device, "blur", "-DRADIUS=2");
//     cl_kernel kernel = clCreateKernel(blur.get(), "blur", &error);
#ifndef CLPACK_CLPACK_HPP
#define CLPACK_CLPACK_HPP

#include <clpack/clpack.h>

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clpack {

enum class Origin {
  none = CLPACK_ORIGIN_NONE,
  native = CLPACK_ORIGIN_NATIVE,
  cache = CLPACK_ORIGIN_CACHE,
  ptx = CLPACK_ORIGIN_PTX,
  spirv = CLPACK_ORIGIN_SPIRV,
  translated = CLPACK_ORIGIN_TRANSLATED,
};

inline const char* to_string(Origin origin) {
  return clpack_origin_name(static_cast<clpack_origin>(origin));
}

struct Argument {
  std::string name;
  std::string type;
};

class Kernel;

// What a load tried, and why. Copies share one report.
class Report {
 public:
  Report() = default;
  explicit Report(clpack_report* owned) : handle_(owned, clpack_report_destroy) {}

  Origin origin() const { return static_cast<Origin>(clpack_report_origin(get())); }
  std::string text() const { return handle_ ? clpack_report_text(get()) : ""; }
  std::string build_log() const { return handle_ ? clpack_report_build_log(get()) : ""; }

  // Their strings last as long as the report.
  std::vector<clpack_candidate> candidates() const {
    std::vector<clpack_candidate> all(clpack_report_candidate_count(get()));
    for (size_t i = 0; i < all.size(); ++i) all[i] = *clpack_report_candidate(get(), i);
    return all;
  }

  // The program's kernels, as descriptions that own nothing.
  std::vector<Kernel> kernels() const;

  const clpack_report* get() const { return handle_.get(); }

 private:
  std::shared_ptr<clpack_report> handle_;
};

class Error : public std::runtime_error {
 public:
  Error(clpack_status status, const char* message, Report report = {})
      : std::runtime_error(message), status_(status), report_(std::move(report)) {}

  clpack_status status() const noexcept { return status_; }
  const Report& report() const noexcept { return report_; }  // empty unless a load failed

 private:
  clpack_status status_;
  Report report_;
};

namespace detail {

inline void check(clpack_status status, const Report& report = {}) {
  if (status != CLPACK_OK) throw Error(status, clpack_error_message(), report);
}

inline std::string utf8(const std::filesystem::path& path) {
  const auto text = path.u8string();
  return {text.begin(), text.end()};
}

template <auto Destroy>
struct Deleter {
  template <class T>
  void operator()(T* handle) const {
    Destroy(handle);
  }
};

template <class T, auto Destroy>
using Handle = std::unique_ptr<T, Deleter<Destroy>>;

}  // namespace detail

inline void protect_driver_caches() { detail::check(clpack_protect_driver_caches()); }
inline void set_log(clpack_log_callback callback, void* user = nullptr) {
  detail::check(clpack_set_log(callback, user));
}
inline void find_opencl() { detail::check(clpack_find_opencl()); }

using LicenseTerms = clpack_license_terms;

class Keys {
 public:
  // Returns true after filling the pack key, false for "not my key", and throws for "failed".
  using Provider = std::function<bool(const clpack_wrapped_key&, uint8_t* pack_key)>;

  Keys() {
    clpack_keys* created = nullptr;
    detail::check(clpack_keys_create(&created));
    handle_.reset(created);
  }
  explicit Keys(clpack_keys* owned) : handle_(owned) {}

  static Keys from_files(const std::filesystem::path& signer,
                         const std::filesystem::path& product_key) {
    Keys keys;
    keys.add_signer_file(signer);
    keys.add_product_key_file(product_key);
    return keys;
  }

  void add_signer(std::string_view key) {
    detail::check(clpack_keys_add_signer(get(), key.data(), key.size()));
  }
  void add_signer_file(const std::filesystem::path& path) {
    detail::check(clpack_keys_add_signer_file(get(), detail::utf8(path).c_str()));
  }
  void add_product_key(std::string_view key) {
    detail::check(clpack_keys_add_product_key(get(), key.data(), key.size()));
  }
  void add_product_key_file(const std::filesystem::path& path) {
    detail::check(clpack_keys_add_product_key_file(get(), detail::utf8(path).c_str()));
  }
  void add_issuer(std::string_view key) {
    detail::check(clpack_keys_add_issuer(get(), key.data(), key.size()));
  }
  void add_issuer_file(const std::filesystem::path& path) {
    detail::check(clpack_keys_add_issuer_file(get(), detail::utf8(path).c_str()));
  }
  LicenseTerms add_license(std::string_view text, const std::string& machine = {}) {
    LicenseTerms terms{};
    detail::check(
        clpack_keys_add_license(get(), text.data(), text.size(), machine.c_str(), &terms));
    return terms;
  }
  LicenseTerms add_license_file(const std::filesystem::path& path,
                                const std::string& machine = {}) {
    LicenseTerms terms{};
    detail::check(
        clpack_keys_add_license_file(get(), detail::utf8(path).c_str(), machine.c_str(), &terms));
    return terms;
  }
  void watch_licenses(const std::filesystem::path& path, const std::string& machine = {}) {
    detail::check(clpack_keys_watch_licenses(get(), detail::utf8(path).c_str(), machine.c_str()));
  }
  void add_provider(Provider provider) {
    providers_.push_back(std::make_unique<Provider>(std::move(provider)));
    detail::check(clpack_keys_add_provider(get(), call_provider, providers_.back().get()));
  }

  // For the process that holds the product key for a provider. False if the key is wrapped for
  // someone else.
  bool unwrap(const clpack_wrapped_key& wrapped, uint8_t* pack_key) const {
    const clpack_status status = clpack_keys_unwrap(get(), &wrapped, pack_key);
    if (status == CLPACK_ERROR_WRONG_KEY) return false;
    detail::check(status);
    return true;
  }

  clpack_keys* get() const { return handle_.get(); }

 private:
  static clpack_status call_provider(void* user, const clpack_wrapped_key* wrapped,
                                     uint8_t* pack_key) noexcept {
    try {
      const auto& provider = *static_cast<Provider*>(user);
      return provider(*wrapped, pack_key) ? CLPACK_OK : CLPACK_ERROR_WRONG_KEY;
    } catch (...) {
      return CLPACK_ERROR_KEY_PROVIDER;
    }
  }

  detail::Handle<clpack_keys, clpack_keys_destroy> handle_;
  std::vector<std::unique_ptr<Provider>> providers_;
};

// Owns one reference to a built cl_program. It may outlive its pack.
class Program {
 public:
  Program() = default;
  Program(cl_program owned, Report report) : handle_(owned), report_(std::move(report)) {}

  cl_program get() const { return handle_.get(); }
  cl_program release() { return handle_.release(); }  // the caller now releases it
  Origin origin() const { return report_.origin(); }
  const Report& report() const { return report_; }

 private:
  detail::Handle<_cl_program, clpack_release_program> handle_;
  Report report_;
};

// A kernel's description. One from Pack::load_kernel also owns a reference to a cl_kernel, which
// its copies share, and which may outlive the pack.
class Kernel {
 public:
  Kernel() = default;
  Kernel(std::string kernel_name, std::vector<Argument> kernel_arguments)
      : name(std::move(kernel_name)), arguments(std::move(kernel_arguments)) {}

  cl_kernel get() const { return handle_ ? handle_->get() : nullptr; }
  // The caller then releases it.
  cl_kernel release() { return handle_ ? handle_->release() : nullptr; }
  Origin origin() const { return report_.origin(); }
  const Report& report() const { return report_; }

  std::string name;
  std::vector<Argument> arguments;  // empty unless the manifest sets argument_info

 private:
  friend class Pack;
  friend class Report;
  using Handle = detail::Handle<_cl_kernel, clpack_release_kernel>;

  void describe(const clpack_report* from, size_t position) {
    name = clpack_report_kernel_name(from, position);
    for (size_t a = 0; a < clpack_report_argument_count(from, position); ++a) {
      arguments.push_back({clpack_report_argument_name(from, position, a),
                           clpack_report_argument_type(from, position, a)});
    }
  }

  std::shared_ptr<Handle> handle_;
  Report report_;
};

inline std::vector<Kernel> Report::kernels() const {
  std::vector<Kernel> all(clpack_report_kernel_count(get()));
  for (size_t k = 0; k < all.size(); ++k) all[k].describe(get(), k);
  return all;
}

struct OpenOptions {
  std::string product;  // empty accepts every product
  uint64_t min_release = 0;
  uint32_t interface_number = 0;  // 0 accepts every interface
  bool allow_driver_caches = false;
  bool cache = true;
  std::filesystem::path cache_folder;
  uint64_t cache_limit = 0;
  bool allow_tracing = false;
};

struct LoadOptions {
  std::vector<Origin> origins;  // those that are allowed; empty allows all
  bool keep_build_log = false;
  uint32_t threads = 1;                                     // or CLPACK_ALL_CORES
  std::function<bool(size_t done, size_t total)> progress;  // false cancels
};

struct Request {
  std::string name;
  std::string options;
};

namespace detail {

// The C form of a batch call's arguments. It carries an exception from `progress` across the C ABI.
class Batch {
 public:
  Batch(const std::vector<Request>& wanted, const LoadOptions& from) : progress_(from.progress) {
    for (const auto& one : wanted) requests.push_back({one.name.c_str(), one.options.c_str()});
    options.struct_size = sizeof options;
    for (const Origin origin : from.origins) options.origins |= static_cast<uint32_t>(origin);
    if (from.keep_build_log) options.flags = CLPACK_LOAD_KEEP_BUILD_LOG;
    options.threads = from.threads;
    if (progress_) options.progress = call_progress;
    options.user = this;
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  void finish(clpack_status status, const Report& report = {}) const {
    if (thrown_) std::rethrow_exception(thrown_);
    check(status, report);
  }

  std::vector<clpack_request> requests;
  clpack_load_options options{};

 private:
  static int call_progress(void* user, size_t done, size_t total) noexcept {
    auto& self = *static_cast<Batch*>(user);
    try {
      return self.progress_(done, total) ? 0 : 1;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return 1;
    }
  }

  const std::function<bool(size_t, size_t)>& progress_;
  std::exception_ptr thrown_;
};

}  // namespace detail

class Pack {
 public:
  explicit Pack(clpack_pack* owned) : handle_(owned) {}

  static Pack open(const std::filesystem::path& path, const Keys& keys,
                   const OpenOptions& options = {}) {
    return open_with(options, [&](const clpack_open_options* c_options, clpack_pack** pack) {
      return clpack_open_file(detail::utf8(path).c_str(), keys.get(), c_options, pack);
    });
  }

  // The memory is not copied, and must outlive the pack.
  static Pack open(const void* data, size_t size, const Keys& keys,
                   const OpenOptions& options = {}) {
    return open_with(options, [&](const clpack_open_options* c_options, clpack_pack** pack) {
      return clpack_open_memory(data, size, keys.get(), c_options, pack);
    });
  }

  // False if no key or valid license is for the pack; clpack_error_message() then says why.
  static bool can_open(const std::filesystem::path& path, const Keys& keys) {
    return has_key(clpack_can_open_file(detail::utf8(path).c_str(), keys.get()));
  }
  static bool can_open(const void* data, size_t size, const Keys& keys) {
    return has_key(clpack_can_open_memory(data, size, keys.get()));
  }

  Program load(cl_context context, cl_device_id device, const std::string& name,
               const std::string& options = {}, const LoadOptions& how = {}) const {
    return load(context, std::vector<cl_device_id>{device}, name, options, how);
  }

  Program load(cl_context context, const std::vector<cl_device_id>& devices,
               const std::string& name, const std::string& options = {},
               const LoadOptions& how = {}) const {
    return std::move(load_batch(context, devices, {Request{name, options}}, how).front());
  }

  std::vector<Program> load_batch(cl_context context, const std::vector<cl_device_id>& devices,
                                  const std::vector<Request>& requests,
                                  const LoadOptions& how = {}) const {
    detail::Batch batch(requests, how);
    const size_t count = requests.size();
    std::vector<cl_program> programs(count);
    std::vector<clpack_report*> reports(count);
    std::vector<Program> loaded;
    loaded.reserve(count);
    const clpack_status status =
        clpack_load_batch(get(), context, devices.data(), devices.size(), batch.requests.data(),
                          count, &batch.options, programs.data(), reports.data());
    Report failed;
    for (size_t i = 0; i < count; ++i) {
      const Report& report = loaded.emplace_back(programs[i], Report(reports[i])).report();
      if (failed.get() == nullptr && report.origin() == Origin::none) failed = report;
    }
    batch.finish(status, failed);
    return loaded;
  }

  // Builds OpenCL C that calls the pack's libraries. An Error's report has the build log.
  Program build(cl_context context, cl_device_id device, const std::string& text,
                const std::string& options = {}, const LoadOptions& how = {}) const {
    return build(context, std::vector<cl_device_id>{device}, text, options, how);
  }

  Program build(cl_context context, const std::vector<cl_device_id>& devices,
                const std::string& text, const std::string& options = {},
                const LoadOptions& how = {}) const {
    const detail::Batch batch({}, how);
    cl_program program = nullptr;
    clpack_report* report = nullptr;
    const clpack_status status =
        clpack_build(get(), context, devices.data(), devices.size(), text.c_str(), options.c_str(),
                     &batch.options, &program, &report);
    Program built(program, Report(report));
    detail::check(status, built.report());
    return built;
  }

  Kernel load_kernel(cl_context context, cl_device_id device, const std::string& program,
                     const std::string& name, const std::string& options = {},
                     const LoadOptions& how = {}) const {
    const detail::Batch batch({}, how);
    Kernel kernel;
    kernel.handle_ = std::make_shared<Kernel::Handle>();
    cl_kernel created = nullptr;
    clpack_report* report = nullptr;
    const clpack_status status =
        clpack_load_kernel(get(), context, device, program.c_str(), name.c_str(), options.c_str(),
                           &batch.options, &created, &report);
    kernel.handle_->reset(created);
    kernel.report_ = Report(report);
    detail::check(status, kernel.report_);
    for (size_t k = 0; k < clpack_report_kernel_count(report); ++k) {
      if (name == clpack_report_kernel_name(report, k)) kernel.describe(report, k);
    }
    return kernel;
  }

  // No requests means every variant that the devices can load.
  void prepare(cl_context context, const std::vector<cl_device_id>& devices,
               const std::vector<Request>& requests = {}, const LoadOptions& how = {}) const {
    detail::Batch batch(requests, how);
    batch.finish(clpack_prepare(get(), context, devices.data(), devices.size(),
                                requests.empty() ? nullptr : batch.requests.data(), requests.size(),
                                &batch.options));
  }

  // What a load would choose, without building. The origin is `none` if the device has no
  // candidate.
  Report query(cl_device_id device, const std::string& name, const std::string& options = {},
               const LoadOptions& how = {}) const {
    const detail::Batch batch({}, how);
    clpack_report* created = nullptr;
    const clpack_status status =
        clpack_query(get(), device, name.c_str(), options.c_str(), &batch.options, &created);
    Report report(created);
    if (status != CLPACK_ERROR_NO_CANDIDATE && status != CLPACK_ERROR_DRIVER_CACHE &&
        status != CLPACK_ERROR_TRACED) {
      detail::check(status, report);
    }
    return report;
  }

  // Every variant of every program, each as the request that loads it.
  std::vector<Request> variants() const {
    std::vector<Request> all;
    for (size_t p = 0; p < clpack_program_count(get()); ++p) {
      for (size_t v = 0; v < clpack_variant_count(get(), p); ++v) {
        all.push_back({clpack_program_name(get(), p), clpack_variant_options(get(), p, v)});
      }
    }
    return all;
  }

  std::string product() const { return clpack_product(get()); }
  uint64_t release() const { return clpack_release(get()); }
  const clpack_pack* get() const { return handle_.get(); }

 private:
  static bool has_key(clpack_status status) {
    if (status == CLPACK_ERROR_WRONG_KEY || status == CLPACK_ERROR_LICENSE) return false;
    detail::check(status);
    return true;
  }

  template <class Open>
  static Pack open_with(const OpenOptions& from, Open open) {
    const std::string folder = detail::utf8(from.cache_folder);
    clpack_open_options options{};
    options.struct_size = sizeof options;
    options.product = from.product.empty() ? nullptr : from.product.c_str();
    options.min_release = from.min_release;
    options.interface_number = from.interface_number;
    if (from.allow_driver_caches) options.flags |= CLPACK_OPEN_ALLOW_DRIVER_CACHES;
    if (from.allow_tracing) options.flags |= CLPACK_OPEN_ALLOW_TRACING;
    if (!from.cache) options.flags |= CLPACK_OPEN_NO_CACHE;
    options.cache_folder = folder.empty() ? nullptr : folder.c_str();
    options.cache_limit = from.cache_limit;
    clpack_pack* pack = nullptr;
    detail::check(open(&options, &pack));
    return Pack(pack);
  }

  detail::Handle<clpack_pack, clpack_close> handle_;
};

}  // namespace clpack

#endif
