// The C functions that load. They check arguments and share out a batch; the load itself is
// load_on, in sdk/load/loader.cpp.
#include <mutex>
#include <numeric>

#include "sdk/api/boundary.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/parallel.hpp"
#include "sdk/load/loader.hpp"

namespace clpack::sdk {
namespace {

using Requests = std::span<const clpack_request>;

std::string_view options_of(const clpack_request& request) {
  return request.options != nullptr ? request.options : "";
}

// The checked arguments that loading, preparing and querying share.
class LoadCall {
 public:
  LoadCall(const clpack_pack* pack, cl_context context, const cl_device_id* devices,
           size_t device_count, const clpack_load_options* options, bool fill_cache = false)
      : pack_(*required(pack, "pack")),
        options_(read_options(options, CLPACK_LOAD_KEEP_BUILD_LOG)),
        loader_(pack_, context, checked(devices, device_count),
                {options_.origins, (options_.flags & CLPACK_LOAD_KEEP_BUILD_LOG) != 0, fill_cache,
                 !fill_cache}) {}

  ProgramHandle load(const clpack_request& request, clpack_report** report) const {
    return reporting(request, report, [&](Report& into) {
      return loader_.load(request.name, options_of(request), into);
    });
  }
  ProgramHandle build(const char* text, const char* options, clpack_report** report) const {
    const clpack_request request{"(a text)", options};
    return reporting(request, report, [&](Report& into) {
      return loader_.load_caller(library::read_text(pack_.index(), text, options_of(request)),
                                 into);
    });
  }
  KernelHandle load_kernel(const clpack_request& request, const char* kernel,
                           clpack_report** report) const {
    return reporting(request, report, [&](Report& into) {
      return loader_.load_kernel(request.name, kernel, options_of(request), into);
    });
  }
  void query(const clpack_request& request, clpack_report** report) const {
    reporting(request, report,
              [&](Report& into) { loader_.query(request.name, options_of(request), into); });
  }

  // Runs `work` for each request, on the threads and with the progress that the caller asked for.
  void for_each(Requests requests, const std::function<void(size_t)>& work) const {
    const size_t threads = options_.threads == CLPACK_ALL_CORES ? core_count() : options_.threads;
    std::vector<size_t> order(requests.size());
    std::iota(order.begin(), order.end(), 0);
    // Large programs start first, so that one long build does not run alone at the end.
    const std::vector<uint64_t> sizes = sizes_of(requests);
    if (threads > 1) {
      std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return sizes[i]; });
    }
    // Builds that each use several threads slow one another in NVIDIA's compiler. So only one that
    // is at least two cores' share of the batch gets more than its thread's part of the cores.
    const uint64_t total = std::reduce(sizes.begin(), sizes.end());
    const auto threads_for = [&](size_t i) -> std::optional<size_t> {
      if (threads <= 1 || sizes[i] * core_count() >= 2 * total) return std::nullopt;
      return std::max<size_t>(1, core_count() / threads);
    };

    std::mutex mutex;
    size_t done = 0;
    bool cancelled = false;
    const auto advance = [&](size_t step) {
      if (options_.progress == nullptr) return;
      const std::lock_guard lock(mutex);
      cancelled = cancelled || options_.progress(options_.user, done += step, order.size()) != 0;
      if (cancelled) fail(CLPACK_ERROR_CANCELLED, "the progress callback cancelled the call");
    };
    advance(0);
    parallel_for(order.size(), threads, [&](size_t next) {
      const ThreadAllowance allowance(threads_for(order[next]));
      work(order[next]);
      advance(1);
    });
  }

 private:
  static DeviceList checked(const cl_device_id* devices, size_t count) {
    if (count == 0) fail(CLPACK_ERROR_INVALID_ARGUMENT, "no device was given");
    const DeviceList list(required(devices, "devices"), count);
    for (cl_device_id device : list) {
      if (std::ranges::count(list, required(device, "a device")) > 1) {
        fail(CLPACK_ERROR_INVALID_ARGUMENT, "a device is listed twice");
      }
    }
    return list;
  }

  // A program's first payload stands for its size.
  std::vector<uint64_t> sizes_of(Requests requests) const {
    std::vector<uint64_t> sizes;
    for (const clpack_request& request : requests) {
      const schema::Program* program = pack_.index().find_program(request.name);
      const auto* variant = program != nullptr ? table_at(items(program->variants()), 0) : nullptr;
      const auto* entry = variant != nullptr ? table_at(items(variant->entries()), 0) : nullptr;
      sizes.push_back(entry != nullptr ? pack_.reader().header().blobs[entry->blob()].plain_size
                                       : 0);
    }
    return sizes;
  }

  // Runs `action` with a new report. The caller gets that report even if `action` throws.
  template <class Action>
  std::invoke_result_t<Action, Report&> reporting(const clpack_request& request,
                                                  clpack_report** out, Action action) const {
    auto owned =
        std::make_unique<clpack_report>(pack_.reader().shared_index(), request.name,
                                        options_of(request).substr(0, limits::kOptionsSize));
    Report& report = *owned;
    if (out != nullptr) *out = owned.release();
    try {
      return action(report);
    } catch (const std::exception& error) {
      report.fail(error.what());
      throw;
    }
  }

  const Pack& pack_;
  clpack_load_options options_;
  Loader loader_;
};

Requests checked_requests(const clpack_request* requests, size_t count) {
  const Requests list(count > 0 ? required(requests, "requests") : requests, count);
  for (const clpack_request& request : list) required(request.name, "a program's name");
  return list;
}

std::vector<clpack_request> loadable_variants(const Pack& pack, const LoadCall& call) {
  std::vector<clpack_request> requests;
  for (const schema::Program* program : pack.index().programs()) {
    for (const schema::Variant* variant : items(program->variants())) {
      const clpack_request request{program->name()->c_str(), loading_options(*variant)};
      try {
        call.query(request, nullptr);
        requests.push_back(request);
      } catch (const Failure& failure) {
        if (failure.status() != CLPACK_ERROR_NO_CANDIDATE) throw;
      }
    }
  }
  return requests;
}

}  // namespace
}  // namespace clpack::sdk

namespace sdk = clpack::sdk;

clpack_status clpack_load(const clpack_pack* pack, cl_context context, cl_device_id device,
                          const char* name, const char* options, cl_program* program,
                          clpack_report** report) {
  const clpack_request request{name, options};
  return clpack_load_batch(pack, context, &device, 1, &request, 1, nullptr, program, report);
}

void clpack_release_program(cl_program program) {
  if (program != nullptr) sdk::guarded([&] { sdk::ReleaseWatchedProgram()(program); });
}

clpack_status clpack_load_kernel(const clpack_pack* pack, cl_context context, cl_device_id device,
                                 const char* name, const char* kernel_name, const char* options,
                                 const clpack_load_options* load_options, cl_kernel* kernel,
                                 clpack_report** report) {
  return sdk::guarded([&] {
    if (report != nullptr) *report = nullptr;
    cl_kernel& created = sdk::output(kernel, "kernel");
    const clpack_request request{sdk::required(name, "name"), options};
    sdk::required(kernel_name, "kernel_name");
    const sdk::LoadCall call(pack, sdk::required(context, "context"), &device, 1, load_options);
    created = call.load_kernel(request, kernel_name, report).release();
  });
}

void clpack_release_kernel(cl_kernel kernel) {
  if (kernel != nullptr) sdk::guarded([&] { sdk::ReleaseKernel()(kernel); });
}

clpack_status clpack_load_batch(const clpack_pack* pack, cl_context context,
                                const cl_device_id* devices, size_t device_count,
                                const clpack_request* requests, size_t count,
                                const clpack_load_options* options, cl_program* programs,
                                clpack_report** reports) {
  return sdk::guarded([&] {
    if (reports != nullptr) std::fill_n(reports, count, nullptr);
    if (count > 0) std::fill_n(sdk::required(programs, "program"), count, nullptr);
    const sdk::Requests list = sdk::checked_requests(requests, count);
    const sdk::LoadCall call(pack, sdk::required(context, "context"), devices, device_count,
                             options);
    std::vector<std::unique_ptr<_cl_program, sdk::ReleaseWatchedProgram>> loaded(count);
    call.for_each(list, [&](size_t i) {
      loaded[i].reset(call.load(list[i], reports != nullptr ? &reports[i] : nullptr).release());
    });
    for (size_t i = 0; i < count; ++i) programs[i] = loaded[i].release();
  });
}

clpack_status clpack_build(const clpack_pack* pack, cl_context context, const cl_device_id* devices,
                           size_t device_count, const char* text, const char* options,
                           const clpack_load_options* load_options, cl_program* program,
                           clpack_report** report) {
  return sdk::guarded([&] {
    if (report != nullptr) *report = nullptr;
    cl_program& built = sdk::output(program, "program");
    const sdk::LoadCall call(pack, sdk::required(context, "context"), devices, device_count,
                             load_options);
    built = call.build(sdk::required(text, "text"), options, report).release();
  });
}

clpack_status clpack_prepare(const clpack_pack* pack, cl_context context,
                             const cl_device_id* devices, size_t device_count,
                             const clpack_request* requests, size_t count,
                             const clpack_load_options* options) {
  return sdk::guarded([&] {
    if (sdk::required(pack, "pack")->cache() == nullptr) {
      sdk::fail(CLPACK_ERROR_INVALID_ARGUMENT, "the pack was opened with its cache off");
    }
    const sdk::LoadCall call(pack, sdk::required(context, "context"), devices, device_count,
                             options, true);
    std::vector<clpack_request> all;
    if (requests == nullptr) all = sdk::loadable_variants(*pack, call);
    const sdk::Requests list = requests != nullptr ? sdk::checked_requests(requests, count) : all;
    call.for_each(list, [&](size_t i) { call.load(list[i], nullptr); });
  });
}

clpack_status clpack_query(const clpack_pack* pack, cl_device_id device, const char* name,
                           const char* options, const clpack_load_options* load_options,
                           clpack_report** report) {
  return sdk::guarded([&] {
    if (report != nullptr) *report = nullptr;
    const clpack_request request{sdk::required(name, "name"), options};
    sdk::LoadCall(pack, nullptr, &device, 1, load_options).query(request, report);
  });
}
