# Install rules, in three components: runtime (what a product ships), development and tool.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clpack)

install(TARGETS clpack EXPORT clpackTargets
        RUNTIME COMPONENT runtime
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development)
install(DIRECTORY include/clpack TYPE INCLUDE COMPONENT development)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs COMPONENT development OPTIONAL)
install(DIRECTORY samples TYPE DOC COMPONENT development OPTIONAL)
install(FILES README.md SECURITY.md CHANGELOG.md TYPE DOC COMPONENT development OPTIONAL)

if(CLPACK_BUILD_PACKER)
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(clpack_cli PROPERTIES EXPORT_NAME cli INSTALL_RPATH "$ORIGIN/${to_library}")
  install(TARGETS clpack_cli EXPORT clpackToolTargets RUNTIME COMPONENT tool)
  install(EXPORT clpackToolTargets NAMESPACE clpack:: DESTINATION ${package_folder} COMPONENT tool)
endif()

get_target_property(library_type clpack TYPE)
configure_package_config_file(cmake/templates/clpackConfig.cmake.in clpackConfig.cmake
                              INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(clpackConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT clpackTargets NAMESPACE clpack:: DESTINATION ${package_folder} COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/clpackConfig.cmake
              ${PROJECT_BINARY_DIR}/clpackConfigVersion.cmake
              cmake/clpackDependencies.cmake cmake/clpackEmbedding.cmake cmake/clpackFunctions.cmake
              cmake/clpackPrebuilt.cmake cmake/clpackTool.cmake
        DESTINATION ${package_folder} COMPONENT development)
install(DIRECTORY cmake/embedded DESTINATION ${package_folder} COMPONENT development)

# The paths in clpack.pc are relative to it, so that an unpacked tarball works anywhere.
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(NOT BUILD_SHARED_LIBS)
  set(pc_requires "libcrypto >= 3, libzstd")
  set(pc_cflags -DCLPACK_STATIC)
endif()
configure_file(cmake/templates/clpack.pc.in clpack.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clpack.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()
