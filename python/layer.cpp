// The OpenCL layer of clpack.drop_in(). libclpack does not export these names itself, because they
// could take the place of another layer's own.
#include <clpack/drop_in.h>

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_uint name, size_t size, void* value,
                                                     size_t* needed) {
  return clpack_drop_in_layer_info(name, size, value, needed);
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, const clpack_hook* next,
                                                  cl_uint* hook_count, const clpack_hook** hooks) {
  return clpack_drop_in_init_layer(count, next, hook_count, hooks);
}

[[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint count,
                                                                const clpack_hook* next,
                                                                cl_uint* hook_count,
                                                                const clpack_hook** hooks,
                                                                const cl_ulong* /*properties*/) {
  return clpack_drop_in_init_layer(count, next, hook_count, hooks);
}
}
