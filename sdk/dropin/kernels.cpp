#include "sdk/dropin/kernels.hpp"

#include <algorithm>
#include <unordered_map>

#include "sdk/base/lasting.hpp"
#include "sdk/dropin/kernel_order.hpp"

namespace clpack::sdk::drop_in {
namespace {

struct KernelList {
  struct Entry {
    Program::Attachment program;
    size_t references = 1;
  };

  std::mutex mutex;
  std::unordered_map<cl_kernel, Entry> entries;
};

cl_int CL_API_CALL retain_kernel(cl_kernel kernel) {
  return guarded_call([&] {
    check_call(next().clRetainKernel(kernel));
    const std::lock_guard lock(lasting<KernelList>().mutex);
    const auto found = lasting<KernelList>().entries.find(kernel);
    if (found != lasting<KernelList>().entries.end()) ++found->second.references;
    return CL_SUCCESS;
  });
}

cl_int CL_API_CALL release_kernel(cl_kernel kernel) {
  return guarded_call([&] {
    // The entry goes first, since the driver may give the same address to another thread's kernel.
    Program::Attachment last;
    {
      const std::lock_guard lock(lasting<KernelList>().mutex);
      const auto found = lasting<KernelList>().entries.find(kernel);
      if (found != lasting<KernelList>().entries.end() && --found->second.references == 0) {
        last = std::move(found->second.program);
        lasting<KernelList>().entries.erase(found);
      }
    }
    return next().clReleaseKernel(kernel);
  });
}

// Lists new kernels as the program's. If memory runs out, it releases them all.
void attach_kernels(std::span<const cl_kernel> kernels, Program& program) {
  try {
    for (cl_kernel kernel : kernels) {
      KernelList::Entry entry{program.attach()};
      const std::lock_guard lock(lasting<KernelList>().mutex);
      std::swap(lasting<KernelList>().entries[kernel], entry);
    }
  } catch (...) {
    std::ranges::for_each(kernels, release_kernel);
    throw;
  }
}

cl_kernel CL_API_CALL create_kernel(cl_program handle, const char* name, cl_int* error_out) {
  return guarded_creation(error_out, [&](cl_int* error) {
    Program* program = Program::of(handle);
    if (program == nullptr) return next().clCreateKernel(handle, name, error);
    const Program::Attachment no_rebuild = program->attach();
    cl_kernel kernel = next().clCreateKernel(program->executable(), name, error);
    if (kernel != nullptr) attach_kernels({&kernel, 1}, *program);
    return kernel;
  });
}

std::string name_of_kernel(cl_kernel kernel) {
  return query_text("clGetKernelInfo", next().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

void sort_kernels(std::span<cl_kernel> kernels, std::string_view order) {
  const std::vector<std::string_view> names = split(order, ";");
  if (names.empty()) return;
  std::ranges::sort(kernels, {}, [&](cl_kernel kernel) {
    return std::ranges::find(names, name_of_kernel(kernel));
  });
}

cl_int CL_API_CALL create_kernels(cl_program handle, cl_uint room, cl_kernel* kernels,
                                  cl_uint* count_out) {
  return guarded_call([&] {
    Program* program = Program::of(handle);
    if (program == nullptr) {
      return next().clCreateKernelsInProgram(handle, room, kernels, count_out);
    }
    const Program::Attachment no_rebuild = program->attach();
    const std::string order =
        kernels != nullptr ? source_order(program->report().get(), program->context()) : "";
    cl_uint count = 0;
    check_call(next().clCreateKernelsInProgram(program->executable(), room, kernels, &count));
    if (kernels != nullptr) {
      attach_kernels({kernels, count}, *program);
      sort_kernels({kernels, count}, order);
    }
    if (count_out != nullptr) *count_out = count;
    return CL_SUCCESS;
  });
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int* error_out) {
  return guarded_creation(error_out, [&](cl_int* error) {
    require_call(next().clCloneKernel != nullptr, CL_INVALID_OPERATION);
    Program* program = program_of(kernel);
    cl_kernel clone = next().clCloneKernel(kernel, error);
    if (clone != nullptr && program != nullptr) attach_kernels({&clone, 1}, *program);
    return clone;
  });
}

// What the packer found in the kernel's source. Null if the driver built the text.
const schema::Kernel* packed_kernel(cl_kernel kernel) {
  const Program* program = program_of(kernel);
  const auto report = program != nullptr ? program->report() : nullptr;
  if (!report) return nullptr;
  const std::string name = name_of_kernel(kernel);
  for (const schema::Kernel* packed : report->kernels()) {
    if (view(packed->name()) == name) return packed;
  }
  return nullptr;
}

cl_int CL_API_CALL kernel_info(cl_kernel kernel, cl_kernel_info name, size_t size, void* value,
                               size_t* needed) {
  return guarded_call([&] {
    const InfoOutput output{size, value, needed};
    Program* program = name == CL_KERNEL_PROGRAM ? program_of(kernel) : nullptr;
    if (program != nullptr) return output.one(program->handle());
    // Binaries lose attributes, and SPIR-V has no unsigned types.
    const schema::Kernel* packed = name == CL_KERNEL_ATTRIBUTES ? packed_kernel(kernel) : nullptr;
    if (packed != nullptr && packed->attributes() != nullptr) {
      return output.text(packed->attributes()->str());
    }
    return next().clGetKernelInfo(kernel, name, size, value, needed);
  });
}

// Packed code has neutral names in place of the source's, and drivers keep no qualifiers for it.
cl_int CL_API_CALL argument_info(cl_kernel kernel, cl_uint position, cl_kernel_arg_info name,
                                 size_t size, void* value, size_t* needed) {
  return guarded_call([&] {
    const InfoOutput output{size, value, needed};
    const schema::Kernel* packed = packed_kernel(kernel);
    if (packed == nullptr)
      return next().clGetKernelArgInfo(kernel, position, name, size, value, needed);
    const auto& qualifiers = items(packed->qualifiers());
    const auto& arguments = items(packed->arguments());  // only with the manifest's argument_info
    const cl_uint count = std::max(qualifiers.size(), arguments.size());
    require_call(count == 0 || position < count, CL_INVALID_ARG_INDEX);
    if (name == CL_KERNEL_ARG_NAME || name == CL_KERNEL_ARG_TYPE_NAME) {
      require_call(position < arguments.size(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
      const schema::Argument& argument = *arguments[position];
      return output.text((name == CL_KERNEL_ARG_NAME ? argument.name() : argument.type())->str());
    }
    switch (position < qualifiers.size() ? name : 0) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return output.one<cl_kernel_arg_address_qualifier>(qualifiers[position]->address());
      case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return output.one<cl_kernel_arg_access_qualifier>(qualifiers[position]->access());
      case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return output.one<cl_kernel_arg_type_qualifier>(qualifiers[position]->type());
      default:
        return next().clGetKernelArgInfo(kernel, position, name, size, value, needed);
    }
  });
}

}  // namespace

Program* program_of(cl_kernel kernel) {
  const std::lock_guard lock(lasting<KernelList>().mutex);
  const auto found = lasting<KernelList>().entries.find(kernel);
  return found != lasting<KernelList>().entries.end() ? found->second.program.get() : nullptr;
}

void add_kernel_hooks(OpenCl& calls) {
  calls.clCreateKernel = create_kernel;
  calls.clCreateKernelsInProgram = create_kernels;
  calls.clCloneKernel = clone_kernel;
  calls.clRetainKernel = retain_kernel;
  calls.clReleaseKernel = release_kernel;
  calls.clGetKernelInfo = kernel_info;
  calls.clGetKernelArgInfo = argument_info;
}

}  // namespace clpack::sdk::drop_in
