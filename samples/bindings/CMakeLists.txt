add_executable(sample_bindings main.cpp)
target_link_libraries(sample_bindings PRIVATE sample_canvas)

clpack_add_pack(bindings MANIFEST ../common/fractal.toml TARGETS ${SAMPLE_TARGETS}
                EMBED_IN sample_bindings)
