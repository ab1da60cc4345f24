// One kernel of a program: from a program that is loaded already, or else from the smallest build.
#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/load/loader.hpp"

namespace clpack::sdk {
namespace {

// How many contexts, devices and values of its constants are kept for each variant.
constexpr size_t kMostKeysOfVariant = 8;

// Whether the program may have program-scope variables. A SPIR-V entry lists that among its needs.
// Without one, it counts if the driver reports any, or if it is OpenCL C 2.0 or later.
bool has_variables(const LoadTask& task, cl_program program) {
  const Index& index = task.pack.index();
  const Request& request = task.request;
  bool has_spirv = false;
  bool is_opencl_c_2 = false;
  for (const schema::Entry* entry : matching_entries(request)) {
    const schema::Target& target = index.target(*entry);
    has_spirv = has_spirv || target.form() == schema::Form::Spirv;
    is_opencl_c_2 = is_opencl_c_2 || contains(view(index.settings(*entry).replay()), "-cl-std=");
    for (const auto* need : items(target.needs())) {
      if (view(need) == "__opencl_c_program_scope_global_variables") return true;
    }
  }
  if (has_spirv) return false;
  size_t size = 0;
  driver_of(program).clGetProgramBuildInfo(program, task.devices.ids[0],
                                           CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size,
                                           &size, nullptr);
  return size != 0 || is_opencl_c_2;
}

void require_packed_kernel(const Index& index, const Request& request, std::string_view name) {
  std::set<std::string_view> packed;
  for (const schema::Entry* entry : matching_entries(request)) {
    for (const schema::Kernel* kernel : items(index.kernels(*entry).kernels())) {
      if (view(kernel->name()) == name) return;
      packed.insert(view(kernel->name()));
    }
  }
  fail(CLPACK_ERROR_NO_SUCH_KERNEL, "the program '", view(request.program->name()),
       "' has no kernel '", name, "'. It has: ", packed.empty() ? "none" : join(packed, ", "));
}

KernelHandle create_kernel(cl_program program, const std::string& name) {
  cl_int error = CL_SUCCESS;
  KernelHandle kernel(opencl().clCreateKernel(program, name.c_str(), &error));
  if (error == CL_INVALID_KERNEL_NAME) {
    fail(CLPACK_ERROR_NO_SUCH_KERNEL, "the program has the kernel '", name,
         "' only on other devices");
  }
  check_opencl(error, "clCreateKernel");
  return kernel;
}

}  // namespace

std::shared_ptr<KernelPrograms> KernelProgramStore::find_or_add(const ProgramKey& key) {
  Recent dropped;  // is destroyed after the lock is released
  const std::lock_guard lock(mutex_);
  Recent& recent = by_variant_[std::get<0>(key)];
  const auto found = std::ranges::find(recent, key, &Recent::value_type::first);
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return found->second;
  }
  recent.emplace_front(key, std::make_shared<KernelPrograms>());
  while (recent.size() > kMostKeysOfVariant && recent.back().second.use_count() == 1 &&
         !recent.back().second->has_variables) {
    dropped.splice(dropped.end(), recent, std::prev(recent.end()));
  }
  return recent.front().second;
}

KernelHandle Loader::find_or_load_kernel(std::string_view name, const std::string& kernel,
                                         std::string_view options, Report& report) const {
  const Request request = resolve_request(pack_.index(), name, options);
  require_packed_kernel(pack_.index(), request, kernel);
  LoadTask task = task_for(request, groups_.front());
  const ProgramKey key = key_of(request, context_, task.devices.ids.front());
  const std::shared_ptr<KernelPrograms> programs = pack_.kernel_programs().find_or_add(key);
  const std::lock_guard lock(programs->mutex);
  if (!programs->whole.handle) {
    programs->whole = find_watched_program(key);
    cl_program found = programs->whole.handle.get();
    programs->has_variables = found != nullptr && has_variables(task, found);
  }

  LoadedProgram& single = programs->single_kernels[kernel];
  for (const LoadedProgram* loaded : {&single, &programs->whole}) {
    const Candidate& source = loaded->source;
    if (!loaded->handle || !settings_.allows(source.origin) ||
        options_mismatch(pack_.index(), request, *source.entry)) {
      continue;
    }
    report.add(0, *source.entry, source.origin, CLPACK_OUTCOME_CHOSEN, "it is loaded already");
    return create_kernel(loaded->handle.get(), kernel);
  }

  task.one_kernel = {kernel, programs->cost_of_single_kernels};
  Loaded loaded = load_on(task, report);
  if (loaded.folder) watch_program(loaded.program.get(), {&pack_, {}, {loaded.folder}});
  programs->cost_of_single_kernels += loaded.code.cost;
  if (!loaded.code.is_one_kernel)
    programs->has_variables = has_variables(task, loaded.program.get());
  LoadedProgram& kept = loaded.code.is_one_kernel ? single : programs->whole;
  kept = {std::move(loaded.program), loaded.attempt};
  return create_kernel(kept.handle.get(), kernel);
}

}  // namespace clpack::sdk
