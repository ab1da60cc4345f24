find_package(fmt REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     audit/*.cpp build/*.cpp manifest/*.cpp plan/*.cpp seal/*.cpp support/*.cpp toolchains/*.cpp)
add_library(clpack_packer STATIC ${sources} support/error.hpp)
set_target_properties(clpack_packer PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(clpack_packer PUBLIC clpack_core fmt::fmt SPIRV-Tools-opt SPIRV-Tools-static)

include(audit/dependencies.cmake OPTIONAL)
include(seal/dependencies.cmake OPTIONAL)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/llvm/CMakeLists.txt)
  add_subdirectory(llvm)
endif()
