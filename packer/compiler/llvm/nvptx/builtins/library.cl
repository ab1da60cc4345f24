// OpenCL C's built-in functions for NVIDIA's GPUs, on top of libdevice. The build compiles this file
// to bitcode inside clpack-llvm.
//
// libclc, LLVM's library of these functions, does not serve. Debian's package of it for LLVM 22
// cannot be installed beside Mesa's. For NVIDIA it also lacks parts of OpenCL C, such as images, and
// its own math would not round as the driver's libdevice does.
//
// Where the specification leaves a choice, each function does what NVIDIA's own OpenCL compiler
// does. No built-in is declared beforehand, so a function can call only those above it. Private and
// generic pointers have the same mangled name here, so `generic` stands for both.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#include "macros.h"

#include "work_items.cl"
#include "relational.cl"
#include "integer.cl"
#include "conversions.cl"
#include "math.cl"
#include "geometric.cl"
#include "memory.cl"
#include "atomics.cl"
#include "collectives.cl"
#include "images.cl"
#include "textures.cl"
#include "surfaces.cl"
