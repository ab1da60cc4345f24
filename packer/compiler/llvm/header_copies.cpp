#include "packer/compiler/llvm/header_copies.hpp"

#include <llvm/Support/Path.h>

namespace clpack::ir {
namespace {

class HeaderCopies : public llvm::vfs::ProxyFileSystem {
 public:
  explicit HeaderCopies(const clang::HeaderSearchOptions& search)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {
    for (const auto& entry : search.UserEntries) {
      if (entry.Group == clang::frontend::Angled) folders_.push_back(entry.Path);
    }
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    const auto found = ProxyFileSystem::status(place_of(path));
    return found ? llvm::vfs::Status::copyWithNewName(*found, path) : found;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(
      const llvm::Twine& path) override {
    return llvm::vfs::File::getWithPath(ProxyFileSystem::openFileForRead(place_of(path)), path);
  }

 private:
  std::string place_of(const llvm::Twine& path) {
    if (!llvm::sys::path::is_absolute(path)) return path.str();
    for (const std::string& folder : folders_) {
      if (ProxyFileSystem::exists(folder + path)) return (folder + path).str();
    }
    return path.str();
  }

  std::vector<std::string> folders_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with_header_copies(
    const clang::HeaderSearchOptions& search) {
  return llvm::makeIntrusiveRefCnt<HeaderCopies>(search);
}

}  // namespace clpack::ir
