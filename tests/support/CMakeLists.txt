find_package(OpenCL REQUIRED)
find_package(nlohmann_json REQUIRED)

# So that a build folder still works when it is copied to a machine with a GPU.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
include_directories(${PROJECT_SOURCE_DIR})

add_executable(clpack-test-host host/main.cpp host/opencl.cpp host/packs.cpp)
target_link_libraries(clpack-test-host PRIVATE clpack OpenCL::OpenCL nlohmann_json::nlohmann_json)

add_library(clpack-test-layer MODULE layer/control.cpp layer/layer.cpp)
target_include_directories(clpack-test-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clpack-test-layer PRIVATE ${CMAKE_DL_LIBS})
target_link_options(clpack-test-layer PRIVATE LINKER:-z,nodelete)

find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
foreach(program allocations endurance)
  add_executable(clpack-test-${program} stress/${program}.cpp)
  target_link_libraries(clpack-test-${program} PRIVATE clpack OpenCL::OpenCL OpenSSL::Crypto
                                                     Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
add_library(clpack-test-never-free MODULE preload/never_free.c)
add_library(clpack-test-kfd MODULE preload/amd_kernel_driver.c)
target_compile_definitions(clpack-test-kfd PRIVATE _GNU_SOURCE)
target_link_libraries(clpack-test-kfd PRIVATE ${CMAKE_DL_LIBS})

if(CLPACK_BUILD_PACKER)
  add_library(clpack-test-token MODULE faulty_token.c)
  target_include_directories(clpack-test-token SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIRS})
  target_link_libraries(clpack-test-token PRIVATE ${CMAKE_DL_LIBS})
endif()
