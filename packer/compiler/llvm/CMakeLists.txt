# clpack-llvm is a program of its own so that clpack starts quickly, runs where there is no LLVM,
# survives a compiler's crash, and never shares a process with a driver's LLVM.
set(version 22)
set(CLPACK_LLVM_ROOT /usr/lib/llvm-${version} CACHE PATH "Where LLVM and clang ${version} are")
set(llvm_library ${CLPACK_LLVM_ROOT}/lib/libLLVM.so)
set(clang_library ${CLPACK_LLVM_ROOT}/lib/libclang-cpp.so)
set(config ${CLPACK_LLVM_ROOT}/include/llvm/Config/llvm-config.h)
if(NOT (EXISTS ${config} AND EXISTS ${clang_library} AND EXISTS ${CLPACK_LLVM_ROOT}/include/clang))
  message(FATAL_ERROR "The packer needs LLVM and clang ${version}: install Debian's "
          "llvm-${version}-dev, libclang-${version}-dev and libclang-cpp${version}-dev, or set "
          "CLPACK_LLVM_ROOT. -DCLPACK_BUILD_PACKER=OFF builds the SDK alone.")
endif()
file(STRINGS ${config} found REGEX "define LLVM_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" found "${found}")
if(NOT found EQUAL version)
  message(FATAL_ERROR "${CLPACK_LLVM_ROOT} has LLVM ${found}, and the packer needs LLVM ${version}.")
endif()

find_path(CLPACK_SPIRV_INCLUDE spirv/unified1/spirv.hpp11 REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(clpack-llvm ${sources})
add_dependencies(clpack-llvm clpack_packer_schemas)
target_include_directories(clpack-llvm PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(clpack-llvm SYSTEM PRIVATE ${CLPACK_LLVM_ROOT}/include ${generated}
                           ${CLPACK_FLATBUFFERS_INCLUDE} ${CLPACK_SPIRV_INCLUDE})
target_link_libraries(clpack-llvm PRIVATE ${clang_library} ${llvm_library})
set_target_properties(clpack-llvm PROPERTIES INSTALL_RPATH ${CLPACK_LLVM_ROOT}/lib)
# The time goes in LLVM's own libraries, and their headers are slow to optimize.
target_compile_options(clpack-llvm PRIVATE $<$<CONFIG:Release>:-O0>)
# clang's headers are slower still, and clash with names that the passes use.
set_source_files_properties(constant_uses.cpp exports.cpp frontend.cpp macro_tracer.cpp retyped_value.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(nvptx/library.cmake)

include(GNUInstallDirs)
if(CLPACK_INSTALL)
  install(TARGETS clpack-llvm RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clpack COMPONENT tool)
endif()

file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clpack)
file(REAL_PATH ${llvm_library} llvm_library)
file(REAL_PATH ${clang_library} clang_library)
set_property(SOURCE ../llvm_process.cpp TARGET_DIRECTORY clpack_packer APPEND PROPERTY
             COMPILE_DEFINITIONS CLPACK_LIBEXEC_FROM_BIN="${from_bin}" CLPACK_LLVM_VERSION=${version}
             CLPACK_LLVM_LIBRARY="${llvm_library}" CLPACK_CLANG_LIBRARY="${clang_library}"
             CLPACK_CLANG_RESOURCES="${CLPACK_LLVM_ROOT}/lib/clang/${version}")
