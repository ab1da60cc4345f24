# clpack-selftest: one executable, which holds the SDK, a pack, its keys and the kernels' sources.
set(CLPACK_SELF_TEST_TARGETS spirv CACHE STRING "What the self-test's pack is built for")

file(STRINGS clpack.toml lines REGEX "source = ")
set(source_table "")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^([a-z0-9_]+).*source = \"([^\"]+)\"" _ "${line}")
  file(READ ${CMAKE_MATCH_2} text)
  string(APPEND source_table "{\"${CMAKE_MATCH_1}\", R\"kernel(${text})kernel\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS clpack.toml ${CMAKE_MATCH_2})
endforeach()
configure_file(kernel_sources.cpp.in kernel_sources.cpp @ONLY)

add_compile_definitions(CLPACK_STATIC)
file(GLOB api_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sdk/api/*.cpp)
add_executable(clpack-selftest main.cpp disk_search.cpp steps.cpp worker.cpp
               ${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.cpp ${api_sources}
               $<IF:$<BOOL:${WIN32}>,windows.cpp,posix.cpp>)
clpack_add_pack(selftest MANIFEST clpack.toml TARGETS ${CLPACK_SELF_TEST_TARGETS}
                EMBED_IN clpack-selftest)
# EMBED_IN has linked the shared library. The SDK's own objects take its place.
set_property(TARGET clpack-selftest PROPERTY LINK_LIBRARIES clpack_objects)

if(CLPACK_BUILD_SELF_TEST AND CLPACK_INSTALL)
  install(TARGETS clpack-selftest RUNTIME COMPONENT development)
endif()
