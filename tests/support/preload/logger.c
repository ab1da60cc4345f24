/* A tool that appends to $CLPACK_TEST_LOG all the code that it can get: what passes through it, and
 * what a program hands back when a kernel is made. It works preloaded, in the loader's place, or as
 * a layer. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch* under_layer;

#define NEXT(name) (under_layer ? under_layer->name : (__typeof__(&name))dlsym(RTLD_NEXT, #name))

static void log_bytes(const void* bytes, size_t size) {
  FILE* log = fopen(getenv("CLPACK_TEST_LOG"), "ab");
  fwrite(bytes, 1, size, log);
  fclose(log);
}

static void log_answer(cl_program program, cl_program_info name) {
  static char answer[1 << 20];
  size_t size = 0;
  if (NEXT(clGetProgramInfo)(program, name, sizeof answer, answer, &size) == CL_SUCCESS) {
    log_bytes(answer, size);
  }
}

static cl_program with_source(cl_context context, cl_uint count, const char** strings,
                              const size_t* lengths, cl_int* error) {
  log_bytes(strings[0], lengths && lengths[0] ? lengths[0] : strlen(strings[0]));
  return NEXT(clCreateProgramWithSource)(context, count, strings, lengths, error);
}

static cl_program with_il(cl_context context, const void* il, size_t length, cl_int* error) {
  log_bytes(il, length);
  return NEXT(clCreateProgramWithIL)(context, il, length, error);
}

static cl_program with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const size_t* lengths, const unsigned char** binaries,
                              cl_int* statuses, cl_int* error) {
  log_bytes(binaries[0], lengths[0]);
  return NEXT(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                         error);
}

static cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  log_bytes("a kernel was made\n", 18);
  if (getenv("CLPACK_TEST_ASKS_BACK")) {
    log_answer(program, CL_PROGRAM_SOURCE);
    log_answer(program, CL_PROGRAM_IL);
  }
  return NEXT(clCreateKernel)(program, name, error);
}

#define EXPORT_AS(name, function) extern __typeof__(function) name __attribute__((alias(#function)))
EXPORT_AS(clCreateProgramWithSource, with_source);
EXPORT_AS(clCreateProgramWithIL, with_il);
EXPORT_AS(clCreateProgramWithBinary, with_binary);
EXPORT_AS(clCreateKernel, create_kernel);

cl_int clGetLayerInfo(cl_uint name, size_t size, cl_uint* version, size_t* needed) {
  if (name != 0x4240) return CL_INVALID_VALUE; /* CL_LAYER_API_VERSION */
  if (size >= sizeof *version) *version = 100;
  if (needed) *needed = sizeof *version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* next, cl_uint* count_out,
                   const cl_icd_dispatch** calls) {
  static const cl_icd_dispatch hooks = {.clCreateProgramWithSource = with_source,
                                        .clCreateProgramWithIL = with_il,
                                        .clCreateProgramWithBinary = with_binary,
                                        .clCreateKernel = create_kernel};
  const cl_uint known = sizeof hooks / sizeof(void*);
  under_layer = next;
  *count_out = count < known ? count : known;
  *calls = &hooks;
  return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch* next, cl_uint* count_out,
                                 const cl_icd_dispatch** calls, const void* properties) {
  (void)properties;
  return clInitLayer(count, next, count_out, calls);
}
