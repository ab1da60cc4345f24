if(NOT CLPACK_BUILD_PACKER)
  return()
endif()

# scripts/fuzz turns this on, in a build of its own with clang and the sanitizers.
option(CLPACK_LIBFUZZER "Link the fuzz targets with libFuzzer, rather than to replay files" OFF)

add_executable(clpack-fuzz sdk_targets.cpp packer_targets.cpp drop_in_targets.cpp
                           library_targets.cpp entry.cpp)
target_link_libraries(clpack-fuzz PRIVATE clpack_packer)
if(CLPACK_LIBFUZZER)
  target_link_options(clpack-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(clpack-fuzz PRIVATE replay.cpp)
endif()
