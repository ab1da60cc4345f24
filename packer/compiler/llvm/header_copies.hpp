#pragma once

#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clpack::ir {

// The real files, except that /opt/a.h is opt/a.h in the first include folder that has such a copy.
// `clpack record` stores headers so, since a text that names them cannot be changed.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with_header_copies(
    const clang::HeaderSearchOptions& search);

}  // namespace clpack::ir
