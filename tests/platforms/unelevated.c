/* Runs the rest of its command line without elevation. Wine starts every program elevated, and the
 * local cache is off in such a process. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static int give_up(const char* step) {
  fprintf(stderr, "%s failed with error %lu\n", step, GetLastError());
  return 1;
}

int main(void) {
  HANDLE token = NULL;
  TOKEN_ELEVATION_TYPE type = TokenElevationTypeDefault;
  DWORD size = 0;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &token) ||
      !GetTokenInformation(token, TokenElevationType, &type, sizeof type, &size)) {
    return give_up("Reading the token");
  }
  if (type == TokenElevationTypeFull &&
      !GetTokenInformation(token, TokenLinkedToken, &token, sizeof token, &size)) {
    return give_up("Getting the limited token");
  }

  wchar_t* own = GetCommandLineW();
  wchar_t* command = own[0] == L'"' ? wcschr(own + 1, L'"') + 1 : own + wcscspn(own, L" ");
  command += wcsspn(command, L" ");
  STARTUPINFOW startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  if (!CreateProcessAsUserW(token, NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup,
                            &child)) {
    return give_up("Starting the program");
  }
  DWORD status = 1;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  return (int)status;
}
