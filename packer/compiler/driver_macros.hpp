// The macros that a driver defines by itself: from its device (cl_khr_fp16), to tell who made it
// (__NV_CL_C_VERSION), or by accident of its compiler (__x86_64__, __clang_major__).
#pragma once

#include "packer/compiler/machine.hpp"

namespace clpack::packer {

// A driver defines it when the application gives no -cl-std, and not all choose 1.2.
constexpr const char* kLanguageMacro = "__OPENCL_C_VERSION__";

// `patterns` are as in a shell, with spaces between them.
bool matches_any(std::string_view patterns, const std::string& name);

// What each of `names` may be on the machine. It leaves out those that no driver defines, and those
// that the manifest defines or undefines.
MacroTable driver_macros(const Strings& names, const Job& job, const Machine& machine);

}  // namespace clpack::packer
