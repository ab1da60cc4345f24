#include "tests/benchmark/contestants/session.hpp"

#include <CL/cl_icd.h>

#include <chrono>
#include <cstdio>
#include <iterator>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr size_t kChannels = 4;

template <class T>
cl_int set_numbers(cl_kernel kernel, cl_uint index, std::istream& words) {
  const std::vector<T> values{std::istream_iterator<T>(words), {}};
  return clSetKernelArg(kernel, index, values.size() * sizeof(T), values.data());
}

}  // namespace

void stamp(std::string_view name) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  std::printf("stamp %s %lld\n", std::string(name).c_str(), static_cast<long long>(now.count()));
}

void report(std::string_view name, const std::string& value) {
  std::printf("value %s %s\n", std::string(name).c_str(), value.c_str());
}

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + (" gave " + std::to_string(status)));
}

Session::Session() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  cl_int status = CL_SUCCESS;
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  stamp("context");
}

cl_program Session::build_source(const ProgramPlan& program) const {
  const std::string source = read_file(program.source);
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program built = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  check(clBuildProgram(built, 1, &device, program.options.c_str(), nullptr, nullptr),
        "clBuildProgram");
  return built;
}

cl_program Session::build_binary(const ProgramPlan& program) const {
  const std::string binary = read_file(program.binary);
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  cl_program built =
      clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status);
  check(status, "clCreateProgramWithBinary");
  check(clBuildProgram(built, 1, &device, program.replay.c_str(), nullptr, nullptr),
        "clBuildProgram");
  return built;
}

void Session::finish(const Plan& plan, const std::vector<cl_program>& programs) const {
  stamp("load");
  size_t total = 0;
  for (cl_program program : programs) {
    std::array<cl_kernel, 256> kernels{};
    cl_uint count = 0;
    check(clCreateKernelsInProgram(program, kernels.size(), kernels.data(), &count),
          "clCreateKernelsInProgram");
    total += count;
  }
  stamp("kernels");
  const Launch& launch = plan.launches.at(0);
  const BoundKernel kernel(*this, programs.at(launch.program), launch);
  kernel.run();
  const double sum = kernel.sum_of_result();
  stamp("result");
  report("kernels", std::to_string(total));
  report("sum", std::to_string(sum));
}

BoundKernel::BoundKernel(const Session& session, cl_program program, const Launch& launch)
    : session_(session), launch_(launch), pixels_(launch.size[0] * launch.size[1] * kChannels) {
  for (size_t i = 0; i < pixels_.size(); ++i) pixels_[i] = static_cast<float>(i % 251 + 1) / 256;
  cl_int status = CL_SUCCESS;
  kernel_ = clCreateKernel(program, launch.kernel.c_str(), &status);
  check(status, "clCreateKernel");
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const std::string& argument = launch.arguments[index];
    std::istringstream words(argument);
    std::string type;
    words >> type;
    if (type == "int") {
      status = set_numbers<cl_int>(kernel_, index, words);
    } else if (type == "float") {
      status = set_numbers<cl_float>(kernel_, index, words);
    } else {
      cl_mem object = memory_[index] = new_memory(argument.ends_with("image"));
      status = clSetKernelArg(kernel_, index, sizeof(cl_mem), static_cast<void*>(&object));
      if (type == "out") {
        result_ = object;
        result_is_image_ = argument.ends_with("image");
      }
    }
    check(status, "clSetKernelArg");
  }
}

BoundKernel::~BoundKernel() {
  clReleaseKernel(kernel_);
  for (const auto& [index, object] : memory_) clReleaseMemObject(object);
}

cl_mem BoundKernel::new_memory(bool is_image) {
  constexpr cl_mem_flags kFlags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = launch_.size[0];
  shape.image_height = launch_.size[1];
  cl_int status = CL_SUCCESS;
  cl_mem object =
      is_image ? clCreateImage(session_.context, kFlags, &format, &shape, pixels_.data(), &status)
               : clCreateBuffer(session_.context, kFlags, pixels_.size() * sizeof(float),
                                pixels_.data(), &status);
  check(status, "making an argument");
  return object;
}

void BoundKernel::use_memory_of(const BoundKernel& other) const {
  for (const auto& [index, object] : other.memory_) {
    check(clSetKernelArg(kernel_, index, sizeof(cl_mem), static_cast<const void*>(&object)),
          "clSetKernelArg");
  }
}

void BoundKernel::run() const {
  check(clEnqueueNDRangeKernel(session_.queue, kernel_, 2, nullptr, launch_.size.data(),
                               launch_.local_size.data(), 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  check(clFinish(session_.queue), "clFinish");
}

double BoundKernel::sum_of_result() const {
  std::vector<float> values(pixels_.size());
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region{launch_.size[0], launch_.size[1], 1};
  check(
      result_is_image_
          ? clEnqueueReadImage(session_.queue, result_, CL_TRUE, origin.data(), region.data(), 0, 0,
                               values.data(), 0, nullptr, nullptr)
          : clEnqueueReadBuffer(session_.queue, result_, CL_TRUE, 0, values.size() * sizeof(float),
                                values.data(), 0, nullptr, nullptr),
      "reading the result");
  return std::accumulate(values.begin(), values.end(), 0.0);
}

void time_launches(const Session& session) {
  constexpr int kBursts = 400;
  constexpr int kLaunchesInABurst = 500;
  const char* text = "kernel void idle(global int* x, int n) {}";
  cl_program program = clCreateProgramWithSource(session.context, 1, &text, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "idle", nullptr);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), "clSetKernelArg");
  const cl_icd_dispatch& driver = **reinterpret_cast<const cl_icd_dispatch* const*>(kernel);
  const size_t one = 1;
  stamp("ready");
  for (int burst = 0; burst < kBursts; ++burst) {
    const bool is_direct = (burst + burst / 2) % 2 != 0;
    const auto set = is_direct ? driver.clSetKernelArg : clSetKernelArg;
    const auto launch = is_direct ? driver.clEnqueueNDRangeKernel : clEnqueueNDRangeKernel;
    for (int i = 0; i < kLaunchesInABurst; ++i) {
      set(kernel, 1, sizeof i, &i);
      check(launch(session.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr), "a launch");
    }
    clFinish(session.queue);
    stamp(is_direct ? "direct" : "layered");
  }
}

}  // namespace bench

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("run this through scripts/benchmark");
    const bench::Plan plan = bench::read_plan(arguments[2]);
    bench::stamp("main");
    bench::contest(arguments[1], plan);
    bench::stamp("end");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
