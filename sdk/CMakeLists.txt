find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_path(CLPACK_ZSTD_INCLUDE zstd.h REQUIRED)
find_library(CLPACK_ZSTD_LIBRARY zstd REQUIRED)
find_path(CLPACK_OPENCL_INCLUDE CL/cl.h REQUIRED)
find_path(CLPACK_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
find_program(CLPACK_FLATC flatc REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/index_generated.h
  COMMAND ${CLPACK_FLATC} --cpp --scoped-enums --gen-object-api --gen-compare -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/format/index.fbs
  DEPENDS format/index.fbs VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS
     base/*.cpp cache/*.cpp crypto/*.cpp drivers/*.cpp format/*.cpp load/*.cpp select/*.cpp
     platform/*.cpp)
if(WIN32)
  file(GLOB system_sources CONFIGURE_DEPENDS platform/windows/*.cpp)
else()
  file(GLOB system_sources CONFIGURE_DEPENDS platform/posix/*.cpp)
endif()
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)

# Everything under the C API. The packer and the unit tests use it directly, as clpack_core.
add_library(clpack_objects OBJECT ${sources} ${system_sources} ${generated}/index_generated.h)
target_include_directories(clpack_objects PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(clpack_objects SYSTEM PUBLIC ${generated} ${CLPACK_ZSTD_INCLUDE}
                           ${CLPACK_OPENCL_INCLUDE} ${CLPACK_FLATBUFFERS_INCLUDE})
target_compile_definitions(clpack_objects PUBLIC CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_2_2_APIS CLPACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(clpack_objects PUBLIC OpenSSL::Crypto ${CLPACK_ZSTD_LIBRARY} Threads::Threads
                      ${CMAKE_DL_LIBS})

add_library(clpack_core STATIC)
target_link_libraries(clpack_core PUBLIC clpack_objects)

add_library(clpack ${api_sources})
add_library(clpack::clpack ALIAS clpack)
target_link_libraries(clpack PRIVATE clpack_objects)
target_include_directories(clpack PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(clpack PRIVATE CLPACK_BUILDING)
