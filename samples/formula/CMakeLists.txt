add_executable(sample_formula main.cpp)
target_link_libraries(sample_formula PRIVATE sample_canvas)

clpack_add_pack(formula MANIFEST clpack.toml EMBED_IN sample_formula)
