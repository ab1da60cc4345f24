/* The drop-in: the application's own clCreateProgramWithSource and clBuildProgram are answered from
 * packs. CMake's DROP_IN sets it up. Without CMake, compile one file like this into the executable
 * or shared library:
 *
 *     static clpack_status open_kernels(clpack_pack** pack) { ... }
 *     #define CLPACK_DROP_IN_PACKS open_kernels
 *     #include <clpack/drop_in.h>
 *
 * That macro may list several functions. CLPACK_DROP_IN_NAMES and CLPACK_DROP_IN_FLAGS may list
 * each one's `name` and `flags` for clpack_drop_in_named.
 *
 * The file then defines OpenCL's program and kernel calls, and the entry points of an OpenCL layer
 * for code that finds the loader by itself. It starts the drop-in before main. docs/cmake.md has
 * the flags to link with. */
#ifndef CLPACK_DROP_IN_H
#define CLPACK_DROP_IN_H

/* NOLINTBEGIN(modernize-*,bugprone-macro-parentheses): this is C99. */
#include <clpack/clpack.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef clpack_status (*clpack_opener)(clpack_pack** pack);
typedef void(CL_CALLBACK* clpack_program_callback)(cl_program program, void* user);

/* An entry of an OpenCL dispatch table, whatever its real type. */
typedef void(CL_API_CALL* clpack_hook)(void);

/* Adds a pack. `flags` are the CLPACK_OPEN_* that `open` will use: unless they allow the drivers'
 * caches, those are protected now. `open` is called when the application first
 * creates a program. If it fails, only that pack's stand-ins fail to build, with `name` and the
 * reason in their logs, and each such build calls it again. The pack is never closed. `layer` is
 * the address of the caller's clInitLayer, or null for no layer. It sets environment variables. */
CLPACK_API clpack_status clpack_drop_in_named(const char* name, clpack_opener open, uint32_t flags,
                                              clpack_hook layer);

/* The same for a pack with no name and no flags. */
CLPACK_API clpack_status clpack_drop_in(clpack_opener open, clpack_hook layer);

/* The same for a pack that is open, and that the caller never closes. */
CLPACK_API clpack_status clpack_drop_in_open(const clpack_pack* pack, clpack_hook layer);

/* clpack_open_file, for a `path` that starts at the folder of the executable or library that holds
 * `opener`. */
CLPACK_API clpack_status clpack_open_beside(clpack_opener opener, const char* path,
                                            const clpack_keys* keys,
                                            const clpack_open_options* options, clpack_pack** pack);

/* The drop-in's dispatch table. The calls that it leaves alone are null. */
CLPACK_API const clpack_hook* clpack_drop_in_hooks(void);

/* The work of clGetLayerInfo and clInitLayer. */
CLPACK_API cl_int clpack_drop_in_layer_info(cl_uint name, size_t size, void* value, size_t* needed);
CLPACK_API cl_int clpack_drop_in_init_layer(cl_uint count, const clpack_hook* next,
                                            cl_uint* hook_count, const clpack_hook** hooks);

/* The calls that the drop-in answers, each with its place in a dispatch table. Kernel launches
 * are not among them. */
/* clang-format off */
#define CLPACK_DROP_IN_CALLS(X) \
  X(26, cl_program, clCreateProgramWithSource, \
    (cl_context context, cl_uint count, const char** strings, const size_t* lengths, \
     cl_int* errcode_ret), \
    (context, count, strings, lengths, errcode_ret)) \
  X(27, cl_program, clCreateProgramWithBinary, \
    (cl_context context, cl_uint num_devices, const cl_device_id* device_list, \
     const size_t* lengths, const unsigned char** binaries, cl_int* binary_status, \
     cl_int* errcode_ret), \
    (context, num_devices, device_list, lengths, binaries, binary_status, errcode_ret)) \
  X(28, cl_int, clRetainProgram, (cl_program program), (program)) \
  X(29, cl_int, clReleaseProgram, (cl_program program), (program)) \
  X(30, cl_int, clBuildProgram, \
    (cl_program program, cl_uint num_devices, const cl_device_id* device_list, \
     const char* options, clpack_program_callback pfn_notify, void* user_data), \
    (program, num_devices, device_list, options, pfn_notify, user_data)) \
  X(32, cl_int, clGetProgramInfo, \
    (cl_program program, cl_uint param_name, size_t param_value_size, void* param_value, \
     size_t* param_value_size_ret), \
    (program, param_name, param_value_size, param_value, param_value_size_ret)) \
  X(33, cl_int, clGetProgramBuildInfo, \
    (cl_program program, cl_device_id device, cl_uint param_name, size_t param_value_size, \
     void* param_value, size_t* param_value_size_ret), \
    (program, device, param_name, param_value_size, param_value, param_value_size_ret)) \
  X(34, cl_kernel, clCreateKernel, \
    (cl_program program, const char* kernel_name, cl_int* errcode_ret), \
    (program, kernel_name, errcode_ret)) \
  X(35, cl_int, clCreateKernelsInProgram, \
    (cl_program program, cl_uint num_kernels, cl_kernel* kernels, cl_uint* num_kernels_ret), \
    (program, num_kernels, kernels, num_kernels_ret)) \
  X(36, cl_int, clRetainKernel, (cl_kernel kernel), (kernel)) \
  X(37, cl_int, clReleaseKernel, (cl_kernel kernel), (kernel)) \
  X(39, cl_int, clGetKernelInfo, \
    (cl_kernel kernel, cl_uint param_name, size_t param_value_size, void* param_value, \
     size_t* param_value_size_ret), \
    (kernel, param_name, param_value_size, param_value, param_value_size_ret)) \
  X(98, cl_int, clCompileProgram, \
    (cl_program program, cl_uint num_devices, const cl_device_id* device_list, \
     const char* options, cl_uint num_input_headers, const cl_program* input_headers, \
     const char** header_include_names, clpack_program_callback pfn_notify, void* user_data), \
    (program, num_devices, device_list, options, num_input_headers, input_headers, \
     header_include_names, pfn_notify, user_data)) \
  X(99, cl_program, clLinkProgram, \
    (cl_context context, cl_uint num_devices, const cl_device_id* device_list, \
     const char* options, cl_uint num_input_programs, const cl_program* input_programs, \
     clpack_program_callback pfn_notify, void* user_data, cl_int* errcode_ret), \
    (context, num_devices, device_list, options, num_input_programs, input_programs, pfn_notify, \
     user_data, errcode_ret)) \
  X(101, cl_int, clGetKernelArgInfo, \
    (cl_kernel kernel, cl_uint arg_indx, cl_uint param_name, size_t param_value_size, \
     void* param_value, size_t* param_value_size_ret), \
    (kernel, arg_indx, param_name, param_value_size, param_value, param_value_size_ret)) \
  X(137, cl_kernel, clCloneKernel, \
    (cl_kernel source_kernel, cl_int* errcode_ret), (source_kernel, errcode_ret)) \
  X(144, cl_int, clSetProgramReleaseCallback, \
    (cl_program program, clpack_program_callback pfn_notify, void* user_data), \
    (program, pfn_notify, user_data)) \
  X(145, cl_int, clSetProgramSpecializationConstant, \
    (cl_program program, cl_uint spec_id, size_t spec_size, const void* spec_value), \
    (program, spec_id, spec_size, spec_value))
/* clang-format on */

#ifdef CLPACK_DROP_IN_PACKS

/* Weak, so that a loader which is linked statically can define the same calls. Protected, so that a
 * plug-in's calls come here although its host has loaded OpenCL first. */
#if defined(_WIN32)
#define CLPACK_DROP_IN_CALL
#define CLPACK_DROP_IN_EXPORT __declspec(dllexport)
#elif defined(__APPLE__)
#define CLPACK_DROP_IN_CALL __attribute__((weak))
#define CLPACK_DROP_IN_EXPORT __attribute__((visibility("default")))
#else
#define CLPACK_DROP_IN_CALL __attribute__((weak, visibility("protected")))
#define CLPACK_DROP_IN_EXPORT __attribute__((visibility("protected")))
#endif

#define CLPACK_DROP_IN_DEFINE(slot, result, name, parameters, arguments)             \
  CLPACK_DROP_IN_CALL result CL_API_CALL name parameters {                           \
    return ((result(CL_API_CALL*) parameters)clpack_drop_in_hooks()[slot])arguments; \
  }
CLPACK_DROP_IN_CALLS(CLPACK_DROP_IN_DEFINE)

/* Windows lets a child process load its parent's executable as a layer, without starting it. */
static int clpack_drop_in_has_started;

CLPACK_DROP_IN_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint name, size_t size, void* value,
                                                        size_t* needed) {
  if (!clpack_drop_in_has_started) return CL_INVALID_OPERATION;
  return clpack_drop_in_layer_info(name, size, value, needed);
}

CLPACK_DROP_IN_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const clpack_hook* next,
                                                     cl_uint* hook_count,
                                                     const clpack_hook** hooks) {
  return clpack_drop_in_init_layer(count, next, hook_count, hooks);
}

/* Khronos's loader asks for this one alone, from v2026.05.29 on. No property is defined yet. */
CLPACK_DROP_IN_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count,
                                                                   const clpack_hook* next,
                                                                   cl_uint* hook_count,
                                                                   const clpack_hook** hooks,
                                                                   const cl_ulong* properties) {
  (void)properties;
  return clpack_drop_in_init_layer(count, next, hook_count, hooks);
}

#ifndef CLPACK_DROP_IN_FLAGS
#define CLPACK_DROP_IN_FLAGS 0
#endif
#ifndef CLPACK_DROP_IN_NAMES
#define CLPACK_DROP_IN_QUOTE(...) #__VA_ARGS__
#define CLPACK_DROP_IN_EXPAND(...) CLPACK_DROP_IN_QUOTE(__VA_ARGS__)
#define CLPACK_DROP_IN_NAMES "of " CLPACK_DROP_IN_EXPAND(CLPACK_DROP_IN_PACKS)
#endif

/* It runs before the same module's C++ constructors, which may start OpenCL. */
#ifndef _MSC_VER
__attribute__((constructor(101)))
#endif
static void
clpack_start_drop_in(void) {
  const clpack_opener openers[] = {CLPACK_DROP_IN_PACKS};
  const char* const names[] = {CLPACK_DROP_IN_NAMES};
  const uint32_t flags[] = {CLPACK_DROP_IN_FLAGS};
  size_t i;
  clpack_drop_in_has_started = 1;
  for (i = 0; i < sizeof openers / sizeof openers[0]; ++i) {
    clpack_drop_in_named(names[i % (sizeof names / sizeof names[0])], openers[i],
                         flags[i % (sizeof flags / sizeof flags[0])], (clpack_hook)clInitLayer);
  }
}

#ifdef _MSC_VER
#pragma section(".CRT$XCT", read)
#pragma comment(linker, "/include:clpack_drop_in_starter")
__declspec(allocate(".CRT$XCT")) void (*clpack_drop_in_starter)(void) = clpack_start_drop_in;
#endif

#endif /* CLPACK_DROP_IN_PACKS */

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,bugprone-macro-parentheses) */

#endif
