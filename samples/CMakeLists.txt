# Builds as a part of clpack (-DCLPACK_BUILD_SAMPLES=ON), or alone against an installed clpack.
cmake_minimum_required(VERSION 3.22)
project(clpack_samples LANGUAGES C CXX)

if(NOT TARGET clpack::clpack)
  find_package(clpack 1 REQUIRED)
endif()
find_package(OpenCL REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
set(SAMPLE_TARGETS spirv local CACHE STRING "What the samples' packs are built for")

add_subdirectory(common)
add_subdirectory(filter)
add_subdirectory(c99)
add_subdirectory(bindings)
if(UNIX)
  add_subdirectory(plugin)
  add_subdirectory(provider)
endif()
