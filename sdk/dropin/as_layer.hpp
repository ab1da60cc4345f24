// Getting the drop-in into OpenCL loaders as a layer, for code that does not link to its functions.
#pragma once

#include <clpack/drop_in.h>

namespace clpack::sdk::drop_in {

// Adds the library or executable that holds `entry_point` to OPENCL_LAYERS, which a loader reads
// when it starts.
void request_layer(clpack_hook entry_point);

// Takes it out again once a loader has started, so that child processes do not load it too.
void withdraw_layer_request();

// `clpack record` and `clpack run` set this, and put a layer of their own into the application.
constexpr const char* kCommandVariable = "CLPACK_LAYER_FOLDER";

// Whether every text is to be passed on, so that such a layer sees what the application builds.
bool yields_to_command();

// This copy of the drop-in is that layer's own, and never yields.
void become_commands_drop_in();

// clGetLayerInfo.
cl_int layer_info(cl_uint name, size_t size, void* value, size_t* needed);

}  // namespace clpack::sdk::drop_in
