#include "packer/layer/arguments.hpp"

namespace clpack::layer {
namespace {

using Kernels = Guarded<std::map<cl_kernel, KernelArguments>>;

// Changes a kernel's arguments after a call that has succeeded, and gives the call's result.
template <class Work>
cl_int note_success(cl_int error, cl_kernel kernel, Work work) {
  return drop_in::guarded_call([&] {
    if (error == CL_SUCCESS) lasting<Kernels>().with([&](auto& all) { work(all[kernel]); });
    return error;
  });
}

cl_int follow_argument(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  return note_success(below.clSetKernelArg(kernel, position, size, value), kernel,
                      [&](KernelArguments& arguments) {
                        ArgumentValue& kept = arguments.values[position] = {size, std::nullopt};
                        if (value != nullptr)
                          kept.bytes.emplace(static_cast<const char*>(value), size);
                      });
}

cl_int follow_shared_argument(cl_kernel kernel, cl_uint position, const void* pointer) {
  forget_argument(kernel, position);
  return below.clSetKernelArgSVMPointer(kernel, position, pointer);
}

cl_int follow_shared_pointers(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                              const void* value) {
  return note_success(below.clSetKernelExecInfo(kernel, name, size, value), kernel,
                      [](KernelArguments& arguments) { arguments.follows_pointers = true; });
}

cl_kernel follow_clone(cl_kernel kernel, cl_int* error_out) {
  return drop_in::guarded_creation(error_out, [&](cl_int* error) {
    cl_kernel clone = drop_in::hooked().clCloneKernel(kernel, error);
    if (clone != nullptr) lasting<Kernels>().with([&](auto& all) { all[clone] = all[kernel]; });
    return clone;
  });
}

cl_int follow_release(cl_kernel kernel) {
  // The program outlives the lock, since its release callback may call OpenCL.
  drop_in::Program* program = drop_in::program_of(kernel);
  if (program != nullptr) program->retain();
  const drop_in::Program::Reference reference(program);
  // Under the lock, since the driver may give the same address to another thread's kernel.
  return lasting<Kernels>().with([&](auto& all) {
    const cl_int error = drop_in::hooked().clReleaseKernel(kernel);
    if (drop_in::program_of(kernel) == nullptr) all.erase(kernel);
    return error;
  });
}

}  // namespace

KernelArguments arguments_of(cl_kernel kernel) {
  return lasting<Kernels>().with([&](auto& all) { return all[kernel]; });
}

void forget_argument(cl_kernel kernel, cl_uint position) {
  note_success(CL_SUCCESS, kernel, [&](KernelArguments& own) { own.values.erase(position); });
}

void add_argument_hooks(cl_icd_dispatch& calls) {
  calls.clSetKernelArg = follow_argument;
  calls.clSetKernelArgSVMPointer = follow_shared_argument;
  calls.clSetKernelExecInfo = follow_shared_pointers;
  calls.clCloneKernel = follow_clone;
  calls.clReleaseKernel = follow_release;
}

}  // namespace clpack::layer
