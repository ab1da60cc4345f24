/* scale FILE [OPTIONS]: builds the file, runs its kernel `work` on 0, 1, 2 and 3, and prints the
 * results. It knows nothing of clpack. With LOADER defined, it opens that library,
 * and else it is linked to OpenCL. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

#ifndef LOADER
#define CL(name) name
#else
static void* loader;
#define CL(name) ((__typeof__(&name))(void (*)(void))dlsym(loader, #name))
#ifdef _WIN32
#include <windows.h>
#define dlopen(name, flags) LoadLibraryA(name)
#define dlsym GetProcAddress
#else
#include <dlfcn.h>
#endif
#endif

static char text[1 << 16];

int main(int count, char** words) {
  FILE* file = count > 1 ? fopen(words[1], "rb") : NULL;
  if (file == NULL || fread(text, 1, sizeof text - 1, file) == 0) return 2;
  fclose(file);
#ifdef LOADER
  loader = dlopen(LOADER, RTLD_NOW);
#endif

  cl_platform_id platform = NULL;
  cl_uint platforms = 1;
  const cl_int error = CL(clGetPlatformIDs)(1, &platform, &platforms);
  if (error != CL_SUCCESS) {
    printf("%u platforms, error %d\n", platforms, error);
    return 3;
  }
  cl_device_id device = NULL;
  CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, NULL);

  const char* strings[] = {text};
  const char* options = count > 2 ? words[2] : "-DFACTOR=3";
  cl_program program = CL(clCreateProgramWithSource)(context, 1, strings, NULL, NULL);
  if (CL(clBuildProgram)(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    puts(text);
    return 1;
  }

  float values[] = {0, 1, 2, 3};
  const size_t items = 4;
  cl_kernel kernel = CL(clCreateKernel)(program, "work", NULL);
  cl_mem buffer = CL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer);
  CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
#ifdef AT_THE_END
  AT_THE_END;
#endif
  return 0;
}
