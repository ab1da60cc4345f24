#include <atomic>

#include "sdk/platform/windows/security.hpp"

namespace clpack::sdk {
namespace {

// While it is set, the file goes when its handle closes, however the process ends.
bool delete_on_close(intptr_t file, bool wanted) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(wanted)};
  return ::SetFileInformationByHandle(as_handle(file), FileDispositionInfo, &disposition,
                                      sizeof disposition) != 0;
}

}  // namespace

OutputFile::OutputFile(const Path& path, Access access) : path_(path) {
  static std::atomic<unsigned> counter;
  OwnerOnly owner_only;
  for (;;) {
    temporary_ = path.parent_path() / concat(".clpack-", ::GetCurrentProcessId(), '-',
                                             ::GetTickCount(), '-', counter++, ".tmp");
    Handle file(temporary_, GENERIC_WRITE | DELETE, FILE_SHARE_DELETE, CREATE_NEW, 0,
                access == Access::kOwner ? owner_only.get() : nullptr);
    if (file) {
      handle_ = file.release();
      break;
    }
    if (::GetLastError() != ERROR_FILE_EXISTS) fail_io("write", path);
  }
  delete_on_close(handle_, true);
}

OutputFile::~OutputFile() {
  if (handle_ != -1) ::CloseHandle(as_handle(handle_));
  if (!temporary_.empty()) ::DeleteFileW(system_path(temporary_).c_str());
}

void OutputFile::write_at(uint64_t offset, ByteView bytes) {
  for (size_t done = 0; done < bytes.size();) {
    OVERLAPPED position = at_offset(offset + done);
    DWORD count = 0;
    if (!::WriteFile(as_handle(handle_), &bytes[done], one_transfer(bytes.size() - done), &count,
                     &position)) {
      fail_io("write", path_);
    }
    done += count;
  }
}

void OutputFile::commit(Existing existing, Flush flush) {
  if (flush == Flush::kToDisk && !::FlushFileBuffers(as_handle(handle_))) fail_io("write", path_);
  if (!delete_on_close(handle_, false)) fail_io("write", path_);
  ::CloseHandle(as_handle(std::exchange(handle_, -1)));

  DWORD flags = 0;
  if (existing == Existing::kReplace) flags |= MOVEFILE_REPLACE_EXISTING;
  if (flush == Flush::kToDisk) flags |= MOVEFILE_WRITE_THROUGH;
  if (!::MoveFileExW(system_path(temporary_).c_str(), system_path(path_).c_str(), flags)) {
    fail_io("write", path_);
  }
  temporary_.clear();
}

}  // namespace clpack::sdk
