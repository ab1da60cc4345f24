// A program of several objects, which are compiled alone and then linked. The options that only one
// of them has come as the value of a flag: -object-2=-DX=1.
#pragma once

#include "packer/model/job.hpp"

namespace clpack::packer {

// Moves those flags into Job::object_options. The whole program then gets what a driver can set
// only once: the newest -cl-std of any object, and correct rounding if any asks for it.
void take_object_options(Job& job, size_t object_count);

// The job of one object. `flags` are the whole program's.
Job object_job(const Job& job, const Strings& flags, size_t position);

}  // namespace clpack::packer
