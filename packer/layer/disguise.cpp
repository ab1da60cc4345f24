// For --as: the application is shown another device, while the local driver does the work.
#include <algorithm>

#include "packer/layer/layer.hpp"
#include "sdk/base/text.hpp"

namespace clpack::layer {
namespace {

struct Disguise {
  DeviceAnswers answers;
  cl_icd_dispatch driver;  // `below`, as it was before add_option_filter
  decltype(cl_icd_dispatch::clGetKernelWorkGroupInfo) kernel_info;
};

// Null if the driver is to answer. The SDK must choose its payload for the real device.
const std::optional<std::string>* shown_answer(cl_uint query) {
  const DeviceAnswers& answers = lasting<Disguise>().answers;
  const auto found = answers.find(query);
  return found != answers.end() && !is_call_from_sdk() ? &found->second : nullptr;
}

template <class T>
std::optional<T> shown_number(cl_uint query) {
  const auto* answer = shown_answer(query);
  if (answer == nullptr || !*answer || (*answer)->size() != sizeof(T)) return std::nullopt;
  return sdk::from_little_endian<T>(sdk::bytes_of(**answer));
}

cl_int give_answer(const std::optional<std::string>& answer, const drop_in::InfoOutput& output) {
  return answer ? output.bytes(answer->data(), answer->size()) : CL_INVALID_VALUE;
}

cl_int show_platform(cl_platform_id platform, cl_platform_info query, size_t size, void* value,
                     size_t* needed) {
  if (const auto* answer = shown_answer(query)) return give_answer(*answer, {size, value, needed});
  return below.clGetPlatformInfo(platform, query, size, value, needed);
}

cl_int show_device(cl_device_id device, cl_device_info query, size_t size, void* value,
                   size_t* needed) {
  if (const auto* answer = shown_answer(query)) return give_answer(*answer, {size, value, needed});
  return below.clGetDeviceInfo(device, query, size, value, needed);
}

cl_int show_kernel(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                   size_t size, void* value, size_t* needed) {
  const cl_int error = lasting<Disguise>().kernel_info(kernel, device, query, size, value, needed);
  if (error != CL_SUCCESS || value == nullptr) return error;
  auto* const number = static_cast<size_t*>(value);
  if (query == CL_KERNEL_WORK_GROUP_SIZE) {
    *number = std::min<size_t>(
        *number, shown_number<uint64_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(*number));
  } else if (query == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) {
    *number =
        shown_number<uint64_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).value_or(*number);
  }
  return error;
}

// The type to ask the driver for. Nothing if the device that is shown is not of the wanted type.
std::optional<cl_device_type> real_type(cl_device_type wanted) {
  const auto shown = shown_number<cl_device_type>(CL_DEVICE_TYPE);
  if (!shown || wanted == 0 || wanted == CL_DEVICE_TYPE_DEFAULT) return wanted;
  if ((wanted & (*shown | CL_DEVICE_TYPE_DEFAULT)) == 0) return std::nullopt;
  return CL_DEVICE_TYPE_ALL;
}

cl_int show_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                    cl_device_id* devices, cl_uint* count) {
  if (const auto real = real_type(type))
    return below.clGetDeviceIDs(platform, *real, room, devices, count);
  if (count != nullptr) *count = 0;
  return CL_DEVICE_NOT_FOUND;
}

cl_context show_context(const cl_context_properties* properties, cl_device_type type,
                        void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                        void* user, cl_int* error) {
  if (const auto real = real_type(type))
    return below.clCreateContextFromType(properties, *real, notify, user, error);
  if (error != nullptr) *error = CL_DEVICE_NOT_FOUND;
  return nullptr;
}

// The local driver would refuse the options that only the shown device's driver knows.
std::string without_vendors_flags(const char* options) {
  std::string text = options != nullptr ? options : "";
  for (const std::string_view word : sdk::split(text, " \t\r\n")) {
    const auto starts = [&](std::string_view start) { return word.starts_with(start); };
    if (std::ranges::any_of(std::array{"-cl-nv-", "-cl-intel-", "-cl-amd-", "-fno-bin-"}, starts)) {
      std::fill_n(text.begin() + (word.data() - text.data()), word.size(), ' ');
    }
  }
  return text;
}

cl_int filter_build(cl_program program, cl_uint count, const cl_device_id* devices,
                    const char* options, clpack_program_callback notify, void* user) {
  return drop_in::guarded_call([&] {
    return lasting<Disguise>().driver.clBuildProgram(
        program, count, devices, without_vendors_flags(options).c_str(), notify, user);
  });
}

cl_int filter_compile(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, cl_uint header_count, const cl_program* headers,
                      const char** names, clpack_program_callback notify, void* user) {
  return drop_in::guarded_call([&] {
    return lasting<Disguise>().driver.clCompileProgram(program, count, devices,
                                                       without_vendors_flags(options).c_str(),
                                                       header_count, headers, names, notify, user);
  });
}

}  // namespace

void add_option_filter() {
  lasting<Disguise>().driver = below;
  below.clBuildProgram = filter_build;
  below.clCompileProgram = filter_compile;
}

void add_disguise(cl_icd_dispatch& calls, const DeviceAnswers& answers) {
  Disguise& disguise = lasting<Disguise>();
  disguise.answers = answers;
  disguise.kernel_info = calls.clGetKernelWorkGroupInfo != nullptr ? calls.clGetKernelWorkGroupInfo
                                                                   : below.clGetKernelWorkGroupInfo;
  calls.clGetPlatformInfo = show_platform;
  calls.clGetDeviceInfo = show_device;
  calls.clGetKernelWorkGroupInfo = show_kernel;
  calls.clGetDeviceIDs = show_devices;
  calls.clCreateContextFromType = show_context;
}

}  // namespace clpack::layer
