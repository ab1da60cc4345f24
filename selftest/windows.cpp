#include "sdk/platform/environment.hpp"
#include "sdk/platform/windows/handle.hpp"
#include "selftest/system.hpp"
#include "selftest/worker.hpp"

namespace clpack::selftest {

// GetVersionEx would give the version that the executable's manifest asks for.
std::string system_name() {
  const HMODULE system = ::GetModuleHandleW(L"ntdll.dll");
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  LONG(WINAPI * read_version)(OSVERSIONINFOW*) = nullptr;
  if (sdk::find_function(system, "RtlGetVersion", read_version)) read_version(&version);
  return sdk::concat("Windows ", version.dwMajorVersion, '.', version.dwMinorVersion, '.',
                     version.dwBuildNumber,
                     sdk::find_symbol(system, "wine_get_version") != nullptr ? " (Wine)" : "");
}

std::optional<uint32_t> run_worker_process(std::chrono::seconds limit) {
  // The worker inherits this, so that a crash does not wait at a dialog.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  const sdk::Handle output(kOutputFile, GENERIC_WRITE, sdk::kShareAll, CREATE_ALWAYS, 0,
                           &inherited);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdOutput = startup.hStdError = output.get();

  const sdk::Path executable =
      sdk::path_from_utf8(sdk::pin_library_of(reinterpret_cast<const void*>(system_name)));
  std::wstring command = sdk::path_from_utf8(sdk::concat("clpack-selftest ", kWorkerFlag));
  PROCESS_INFORMATION worker{};
  if (!::CreateProcessW(executable.c_str(), command.data(), nullptr, nullptr, TRUE, 0, nullptr,
                        nullptr, &startup, &worker)) {
    sdk::fail_io("start", executable);
  }
  const auto milliseconds = static_cast<DWORD>(std::chrono::milliseconds(limit).count());
  DWORD status = 0;
  const bool ended = ::WaitForSingleObject(worker.hProcess, milliseconds) == WAIT_OBJECT_0 &&
                     ::GetExitCodeProcess(worker.hProcess, &status);
  if (!ended) ::TerminateProcess(worker.hProcess, 1);
  ::CloseHandle(worker.hThread);
  ::CloseHandle(worker.hProcess);
  return ended ? std::optional<uint32_t>(status) : std::nullopt;
}

std::vector<sdk::Path> driver_folders() {
  const auto named = [](const char* variable) {
    return sdk::path_from_utf8(sdk::environment_variable(variable));
  };
  return {std::filesystem::temp_directory_path(), named("LOCALAPPDATA"), named("APPDATA"),
          named("USERPROFILE") / "AppData/LocalLow", named("ProgramData")};
}

}  // namespace clpack::selftest
