// The two dispatch tables: the drop-in's own functions, and those that it passes calls on to.
#pragma once

#include "sdk/drivers/opencl.hpp"

namespace clpack::sdk::drop_in {

// The drop-in's own functions, by name and by their places in an OpenCL dispatch table.
const OpenCl& hooked();
constexpr cl_uint kHookCount = 146;
const clpack_hook* hook_table();

// The functions under the drop-in's layer, or else the loader's. A missing one is null. Throws
// CLPACK_ERROR_NO_OPENCL.
const OpenCl& next();

// A loader has taken the drop-in as a layer. If several do, the first one's table serves them all,
// since an OpenCL call finds its driver by its first argument. So that loader stays loaded for
// good, even if the application closes it.
void set_next(const clpack_hook* table, cl_uint count);

// A host and its plug-ins may each have a copy of the SDK, with packs that the others do not know.
// Only a drop-in answers this query of a null program.
constexpr cl_program_info kIsDropInQuery = 0x434c504b;  // "CLPK"
bool is_above_another_drop_in();

}  // namespace clpack::sdk::drop_in
