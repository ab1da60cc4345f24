#include "canvas.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cl_int error, const char* what) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with OpenCL error %d\n", what, (int)error);
  exit(1);
}

static cl_device_id first_device(void) {
  enum { kMostPlatforms = 16 };
  cl_platform_id platforms[kMostPlatforms];
  cl_uint count = 0;
  check(clGetPlatformIDs(kMostPlatforms, platforms, &count), "Finding an OpenCL driver");
  for (cl_uint i = 0; i < count && i < kMostPlatforms; ++i) {
    cl_device_id device = NULL;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) continue;

    char platform_name[1024] = "";
    char device_name[1024] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
    printf("device: %s, %s\n", platform_name, device_name);
    return device;
  }
  check(CL_DEVICE_NOT_FOUND, "Finding an OpenCL device");
  return NULL;
}

struct canvas canvas_open(void) {
  struct canvas canvas = {first_device(), NULL, NULL, NULL};
  cl_int error = CL_SUCCESS;
  canvas.context = clCreateContext(NULL, 1, &canvas.device, NULL, NULL, &error);
  check(error, "clCreateContext");
  canvas.queue = clCreateCommandQueue(canvas.context, canvas.device, 0, &error);
  check(error, "clCreateCommandQueue");
  return canvas;
}

void canvas_close(struct canvas* canvas) {
  if (canvas->pixels) clReleaseMemObject(canvas->pixels);
  clReleaseCommandQueue(canvas->queue);
  clReleaseContext(canvas->context);
}

void canvas_draw(struct canvas* canvas, cl_program program, const char* kernel_name) {
  cl_int error = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, kernel_name, &error);
  check(error, "clCreateKernel");
  cl_mem pixels = clCreateBuffer(canvas->context, CL_MEM_READ_WRITE, kCanvasBytes, NULL, &error);
  check(error, "clCreateBuffer");

  cl_uint count = 0;
  check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL), "clGetKernelInfo");
  const cl_mem arguments[] = {pixels, canvas->pixels};
  for (cl_uint i = 0; i < count && i < 2; ++i) {
    check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void*)&arguments[i]), "clSetKernelArg");
  }
  const size_t size[] = {kCanvasWidth, kCanvasHeight};
  check(clEnqueueNDRangeKernel(canvas->queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
  check(clFinish(canvas->queue), "clFinish");

  clReleaseKernel(kernel);
  if (canvas->pixels) clReleaseMemObject(canvas->pixels);
  canvas->pixels = pixels;
}

void canvas_save(const struct canvas* canvas, const char* path) {
  /* After "BM": the file's size, the pixels' offset, then a 40-byte BITMAPINFOHEADER. A negative
   * height means top-down, and 32 << 16 | 1 means one plane of 32 bits. All are little-endian. */
  const int32_t header[13] = {54 + kCanvasBytes, 0,           54, 40, kCanvasWidth,
                              -kCanvasHeight,    32 << 16 | 1};
  static unsigned char pixels[kCanvasBytes];
  check(clEnqueueReadBuffer(canvas->queue, canvas->pixels, CL_TRUE, 0, sizeof pixels, pixels, 0,
                            NULL, NULL),
        "clEnqueueReadBuffer");

  FILE* file = fopen(path, "wb");
  if (!file || fputs("BM", file) == EOF || fwrite(header, sizeof header, 1, file) != 1 ||
      fwrite(pixels, sizeof pixels, 1, file) != 1 || fclose(file) != 0) {
    perror(path);
    exit(1);
  }
  printf("wrote %s\n", path);
}
