find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(tomlplusplus REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(headers ${generated}/cache_record_generated.h ${generated}/protocol_generated.h)
set(schemas build/cache_record.fbs compiler/protocol.fbs)
foreach(header schema IN ZIP_LISTS headers schemas)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CLPACK_FLATC} --cpp --scoped-enums --gen-object-api -I ${PROJECT_SOURCE_DIR}/sdk/format
            -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
    DEPENDS ${schema} VERBATIM)
endforeach()
add_custom_target(clpack_packer_schemas DEPENDS ${headers})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     audit/*.cpp build/*.cpp compiler/*.cpp manifest/*.cpp model/*.cpp plan/*.cpp record/*.cpp
     seal/*.cpp support/*.cpp targets/*.cpp)
list(FILTER sources EXCLUDE REGEX "/packer/compiler/llvm/")
add_library(clpack_packer STATIC ${sources})
add_dependencies(clpack_packer clpack_packer_schemas)
target_include_directories(clpack_packer SYSTEM PUBLIC ${generated})
target_link_libraries(clpack_packer
                      PUBLIC clpack_core fmt::fmt nlohmann_json::nlohmann_json SPIRV-Tools-opt
                             SPIRV-Tools-static
                      PRIVATE tomlplusplus::tomlplusplus)
include(seal/dependencies.cmake)
add_subdirectory(compiler/llvm)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(clpack_cli ${cli_sources})
set_target_properties(clpack_cli PROPERTIES OUTPUT_NAME clpack)
target_link_libraries(clpack_cli PRIVATE clpack_packer clpack CLI11::CLI11)
add_dependencies(clpack_cli clpack-llvm clpack-bundle)
add_subdirectory(layer)

if(CLPACK_INSTALL)
  set(manual ${CMAKE_CURRENT_BINARY_DIR}/manual)
  add_custom_command(OUTPUT ${manual}/clpack.1 ${manual}/clpack.bash ${manual}/_clpack
                     COMMAND clpack_cli manual ${manual} DEPENDS clpack_cli VERBATIM)
  add_custom_target(clpack_manual ALL DEPENDS ${manual}/clpack.1)
  install(FILES ${manual}/clpack.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tool)
  install(FILES ${manual}/clpack.bash RENAME clpack
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT tool)
  install(FILES ${manual}/_clpack DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions
          COMPONENT tool)
endif()
