# 64-bit Windows with MinGW-w64. Name the folders that hold OpenSSL, zstd and the headers of OpenCL
# and FlatBuffers in CMAKE_FIND_ROOT_PATH.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
# Debian's default flavour of this compiler has no std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# A unity file has more sections than an ordinary COFF object holds.
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)
include("${CMAKE_CURRENT_LIST_DIR}/search_target_only.cmake")
