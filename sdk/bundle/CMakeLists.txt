# The library that `clpack bundle` copies, fills in, and gives the OpenCL loader's name.
add_custom_command(
  OUTPUT ${generated}/contents_generated.h
  COMMAND ${CLPACK_FLATC} --cpp --scoped-enums --gen-object-api -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/contents.fbs
  DEPENDS contents.fbs VERBATIM)
add_custom_target(clpack_bundle_schema DEPENDS ${generated}/contents_generated.h)

add_library(clpack_forwarding OBJECT forwarding.cpp)
target_link_libraries(clpack_forwarding PUBLIC clpack_objects)

add_library(clpack-bundle MODULE bundle.cpp)
add_dependencies(clpack-bundle clpack_bundle_schema)
target_link_libraries(clpack-bundle PRIVATE clpack_forwarding clpack_objects)
set_target_properties(clpack-bundle PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(NOT WIN32)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(clpack-bundle PRIVATE -Wl,-soname,libOpenCL.so.1,-z,nodelete
                      "SHELL:-Xlinker --version-script -Xlinker \"${exports}\""
                      -Wl,-O1,--gc-sections,--as-needed,-Bsymbolic)
  set_target_properties(clpack-bundle PROPERTIES LINK_DEPENDS ${exports})
endif()
if(CLPACK_INSTALL)
  install(TARGETS clpack-bundle LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clpack
          COMPONENT development)
endif()
