/* Preloaded into Leela Zero, whose tuner goes on after a failed build. It then tries 6 of its 290
   configurations, which saves many minutes. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* user) {
  static const char* const kWanted[] = {"-DMWG=16", "-DKWG=16", "-DVWN=2", "-DNDIMC=8"};
  for (int i = 0; i < 4 && options != NULL && strstr(options, "-DMWG=") != NULL; ++i) {
    if (strstr(options, kWanted[i]) == NULL) return CL_BUILD_PROGRAM_FAILURE;
  }
  __typeof__(&clBuildProgram) next = (__typeof__(next))dlsym(RTLD_NEXT, "clBuildProgram");
  return next(program, count, devices, options, notify, user);
}
