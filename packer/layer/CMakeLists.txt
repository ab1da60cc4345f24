# The OpenCL layer of `clpack record` and `clpack run`. It has its own copy of the SDK, and shares no
# symbol with the application.
file(GLOB sources CONFIGURE_DEPENDS *.cpp posix/*.cpp)
add_library(clpack-layer MODULE ${sources} ../plan/include_scan.cpp ../support/tokens.cpp)
set_target_properties(clpack-layer PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(clpack-layer PRIVATE clpack_core fmt::fmt-header-only)
target_link_options(clpack-layer PRIVATE LINKER:-z,nodelete,-z,defs,--exclude-libs,ALL)
if(CLPACK_INSTALL)
  install(TARGETS clpack-layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clpack COMPONENT tool)
endif()

file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clpack)
target_compile_definitions(clpack_cli PRIVATE CLPACK_LAYER_FROM_BIN="${from_bin}")
target_sources(clpack_packer PRIVATE events.cpp)
add_dependencies(clpack_cli clpack-layer)
