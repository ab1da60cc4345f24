// What a library exports, and the OpenCL C through which a caller reaches it.
//
// For `float4 tint(Tone tone, int4 rgba)`, the module gets an entry point with a made-up name, and
// a caller's text gets a function that passes its arguments on:
//
//   inline float4 tint(Tone a0, int4 a1) { return entry0((__private void*)&a0, as_uint4(a1)); }
#pragma once

#include <optional>

#include "packer/compiler/llvm/fault.hpp"

namespace clang {
class ASTContext;
}

namespace llvm {
class GlobalValue;
class Module;
}  // namespace llvm

namespace clpack::ir {

struct ExportedFunction {
  std::string symbol;  // in clang's module
  std::string entry_point;
  unsigned argument_count = 0;  // that the declarations pass to the entry point
};

struct Exports {
  std::vector<ExportedFunction> functions;
  std::string declarations;
  std::optional<SourceFault> fault;  // It is not thrown, since clang's frames cannot be unwound.
};

// The functions that are neither static nor defined by the public header, and the tables that the
// header declares `extern`.
Exports find_exports(clang::ASTContext& context, const protocol::LibraryT& library);

// Throws the fault, if there is one.
void add_entry_points(llvm::Module& module, const Exports& exports);

bool is_library_entry_point(const llvm::GlobalValue& value);

}  // namespace clpack::ir
