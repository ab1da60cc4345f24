add_executable(sample_c99 main.c)
target_link_libraries(sample_c99 PRIVATE sample_fractal)

# The pack stays a file, which a later release can replace without a new executable.
clpack_add_pack(fractal MANIFEST ../common/fractal.toml TARGETS ${SAMPLE_TARGETS})
clpack_embed_keys(sample_c99)
add_dependencies(sample_c99 fractal_clpack)
