// A packed program as a cl::Program of the Khronos C++ bindings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <clpack/embedded.h>

#include <CL/opencl.hpp>
#include <cstdio>

#include "canvas.h"

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("usage: sample_bindings OUT.bmp\n", stderr);
    return 2;
  }
  const clpack::Pack pack = clpack::embedded::open_bindings();

  const canvas opened = canvas_open();
  const cl::Device device(opened.device);
  const cl::Context context(opened.context);
  cl::CommandQueue queue(opened.queue);

  clpack::Program loaded = pack.load(context(), device(), "fractal");
  std::printf("fractal: %s\n", clpack::to_string(loaded.origin()));
  const cl::Program program(loaded.release());  // it takes over the reference

  const cl::Buffer pixels(context, CL_MEM_WRITE_ONLY, kCanvasBytes);
  cl::KernelFunctor<cl::Buffer> fractal(program, "fractal");
  fractal(cl::EnqueueArgs(queue, cl::NDRange(kCanvasWidth, kCanvasHeight)), pixels);

  const canvas drawn = {device(), context(), queue(), pixels()};
  canvas_save(&drawn, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
