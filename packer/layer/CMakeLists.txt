# The OpenCL layer of `clpack record` and `clpack run`. It has its own copy of the SDK, and shares no
# symbol with the application.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clpack-layer MODULE ${sources} ../plan/include_scan.cpp ../support/tokens.cpp)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/shared_files_generated.h
                   COMMAND ${CLPACK_FLATC} --cpp -o ${generated}
                           ${CMAKE_CURRENT_SOURCE_DIR}/shared_files.fbs
                   DEPENDS shared_files.fbs VERBATIM)
add_custom_target(clpack_layer_schema DEPENDS ${generated}/shared_files_generated.h)
add_dependencies(clpack-layer clpack_layer_schema)
target_include_directories(clpack-layer SYSTEM PRIVATE ${generated})
set_target_properties(clpack-layer PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(WIN32)
  # It comes with the SDK there, and the rest of this file is for the packer.
  find_path(CLPACK_FMT_INCLUDE fmt/core.h REQUIRED)
  target_sources(clpack-layer PRIVATE windows/system.cpp)
  set_source_files_properties(windows/system.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(clpack-layer SYSTEM PRIVATE ${CLPACK_FMT_INCLUDE})
  target_compile_definitions(clpack-layer PRIVATE FMT_HEADER_ONLY NOMINMAX)
  target_link_libraries(clpack-layer PRIVATE clpack_forwarding clpack_objects)
  install(TARGETS clpack-layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clpack
          COMPONENT development)
  return()
endif()
target_sources(clpack-layer PRIVATE posix/system.cpp)
target_link_libraries(clpack-layer PRIVATE clpack_core fmt::fmt-header-only)
target_link_options(clpack-layer PRIVATE LINKER:-z,nodelete,-z,defs,--exclude-libs,ALL)
if(CLPACK_INSTALL)
  install(TARGETS clpack-layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clpack COMPONENT tool)
endif()

file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clpack)
target_compile_definitions(clpack_cli PRIVATE CLPACK_LAYER_FROM_BIN="${from_bin}")
add_library(clpack_layer_events STATIC events.cpp)
add_dependencies(clpack_layer_events clpack_layer_schema)
target_include_directories(clpack_layer_events SYSTEM PRIVATE ${generated})
target_link_libraries(clpack_layer_events PRIVATE clpack_core fmt::fmt)
target_link_libraries(clpack_packer PRIVATE clpack_layer_events)
add_dependencies(clpack_cli clpack-layer)

# The devices that --as knows by name.
set(profiles "")
foreach(name amd apple intel nvidia)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/profiles/${name}.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND profiles "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/device_profiles.inc CONTENT "@profiles@" @ONLY)
target_include_directories(clpack_cli SYSTEM PRIVATE ${generated})
