// How PoCL arranges its folder, which is the same from 3.1 to 7.1.
//
// A program's folder is <2 letters>/<the rest of its hash>. It holds program.bc, and for each
// launch <kernel>/<local size>/<kernel>.so. PoCL reuses whatever it finds there.
#pragma once

#include <functional>
#include <shared_mutex>

#include "sdk/drivers/program.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::sdk::pocl {

// The program's linked bitcode, which PoCL also takes as a binary.
constexpr const char* kBitcodeFile = "program.bc";

// Where, within its own folder, PoCL unpacks one of its binaries. Empty for any other bytes.
Path folder_named_in(ByteView binary);

// Of the two kinds of binary that PoCL takes, only its own names a folder.
inline bool is_bitcode(ByteView binary) { return folder_named_in(binary).empty(); }

bool was_built(const Path& program_folder);

// The machine code of a program's launches, by paths within its folder.
std::vector<Path> launch_files(const Path& program_folder);

// The SDK's builds hold this shared. It is held alone to tell which folder is a build's, and to
// remove one. That costs little, since PoCL compiles under one lock for each context anyway.
std::shared_mutex& folder_mutex();

struct LocatedProgram {
  ProgramHandle program;
  Path folder;  // within `root`; empty if it cannot be told
};

// Runs `build`, and finds the folder that PoCL used for it.
LocatedProgram build_and_locate(const Path& root, const std::function<ProgramHandle()>& build);

}  // namespace clpack::sdk::pocl
