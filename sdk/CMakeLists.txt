include(${PROJECT_SOURCE_DIR}/cmake/clpackDependencies.cmake)

if(CLPACK_SELF_CONTAINED)
  set(OPENSSL_USE_STATIC_LIBS ON)
endif()
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
_clpack_find_opencl_headers()
_clpack_find_zstd()
find_path(CLPACK_ZSTD_INCLUDE zstd.h REQUIRED)
find_path(CLPACK_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
find_program(CLPACK_FLATC flatc REQUIRED)
set(libraries OpenSSL::Crypto clpack::zstd Threads::Threads ${CMAKE_DL_LIBS})

set(generated ${PROJECT_BINARY_DIR}/generated)
set(headers ${generated}/index_generated.h ${generated}/saved_build_generated.h)
set(schemas format/index.fbs cache/saved_build.fbs)
foreach(header schema IN ZIP_LISTS headers schemas)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CLPACK_FLATC} --cpp --scoped-enums --gen-object-api --gen-compare -o ${generated}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
    DEPENDS ${schema} VERBATIM)
endforeach()
add_custom_target(clpack_schema DEPENDS ${headers})

file(GLOB sources CONFIGURE_DEPENDS
     base/*.cpp cache/*.cpp crypto/*.cpp drivers/*.cpp dropin/*.cpp format/*.cpp library/*.cpp load/*.cpp select/*.cpp
     platform/*.cpp spirv/*.cpp translate/*.cpp)
if(WIN32)
  file(GLOB system_sources CONFIGURE_DEPENDS platform/windows/*.cpp)
else()
  file(GLOB system_sources CONFIGURE_DEPENDS platform/posix/*.cpp)
endif()
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)

if(NOT MSVC)
  add_compile_options("$<$<CONFIG:Release,MinSizeRel>:-ffunction-sections;-fdata-sections>")
endif()

# Everything under the C API. The packer and the unit tests use it directly, as clpack_core.
add_library(clpack_objects OBJECT ${sources} ${system_sources})
add_dependencies(clpack_objects clpack_schema)
target_include_directories(clpack_objects PUBLIC ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
target_include_directories(clpack_objects SYSTEM PUBLIC ${generated} ${CLPACK_ZSTD_INCLUDE}
                           ${CLPACK_FLATBUFFERS_INCLUDE})
target_compile_definitions(clpack_objects PUBLIC CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS
                           CL_SILENCE_DEPRECATION CLPACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(clpack_objects PUBLIC clpack::opencl_headers ${libraries})
# <windows.h> defines macros with everyday names, so files that include it are compiled alone.
if(WIN32)
  set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_library(clpack_core STATIC EXCLUDE_FROM_ALL)
target_link_libraries(clpack_core PUBLIC clpack_objects)

add_library(clpack ${api_sources})
add_library(clpack::clpack ALIAS clpack)
target_link_libraries(clpack PUBLIC clpack::opencl_headers
                      PRIVATE $<BUILD_INTERFACE:clpack_objects> ${libraries})
target_include_directories(clpack PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(clpack PRIVATE CLPACK_BUILDING)
set_target_properties(clpack PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
if(CLPACK_SELF_CONTAINED AND WIN32)
  # MSVC's names, whichever compiler builds it.
  set_target_properties(clpack PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  target_compile_definitions(clpack_objects PRIVATE CLPACK_SELF_CONTAINED)
endif()

# The drivers' private cache folder is removed at exit. After a dlclose that would happen early,
# under a driver that still needs it, so whatever holds this code stays loaded.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(stay_loaded -Wl,-z,nodelete)
endif()

if(NOT BUILD_SHARED_LIBS)
  # A product in C is linked by the C compiler, which does not add the C++ runtime.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(REMOVE_DUPLICATES cxx_runtime)
  list(TRANSFORM cxx_runtime REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>" OUTPUT_VARIABLE for_c)
  target_link_libraries(clpack INTERFACE ${for_c})
  target_link_options(clpack INTERFACE ${stay_loaded})
  target_compile_definitions(clpack PUBLIC CLPACK_STATIC)

  list(TRANSFORM cxx_runtime PREPEND -l)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl)
  string(JOIN " " flags ${cxx_runtime} ${dl} ${CMAKE_THREAD_LIBS_INIT} ${stay_loaded})
  set(CLPACK_STATIC_LINK_FLAGS "${flags}" PARENT_SCOPE)
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # Fewer symbols, relocations and libraries make it quicker to load.
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(clpack PRIVATE ${stay_loaded}
                      "SHELL:-Xlinker --version-script -Xlinker \"${exports}\""
                      -Wl,-O1,--gc-sections,--as-needed,-Bsymbolic)
  set_target_properties(clpack PROPERTIES LINK_DEPENDS ${exports})
  if(NOT CLPACK_SELF_CONTAINED)
    # A product may ship libcrypto and libzstd beside it.
    set_property(TARGET clpack APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  endif()

  add_library(clpack-python-layer MODULE ${PROJECT_SOURCE_DIR}/python/layer.cpp)
  target_link_libraries(clpack-python-layer PRIVATE clpack)
  target_compile_definitions(clpack-python-layer PRIVATE CL_TARGET_OPENCL_VERSION=120)
  set_target_properties(clpack-python-layer PROPERTIES SKIP_BUILD_RPATH ON)
  if(CLPACK_INSTALL)
    install(TARGETS clpack-python-layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT development)
  endif()
elseif(APPLE)
  target_link_options(clpack PRIVATE "LINKER:-exported_symbol,_clpack_*" LINKER:-dead_strip)
endif()

# On macOS, applications name OpenCL's framework by its full path, so nothing can take its place.
if((CLPACK_BUILD_PACKER OR CLPACK_INSTALL) AND NOT APPLE)
  add_subdirectory(bundle)
endif()
