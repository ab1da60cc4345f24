add_executable(sample_filter main.cpp)
target_link_libraries(sample_filter PRIVATE sample_canvas)

# With no SIGN and TO, this one call also makes development keys and embeds them.
clpack_add_pack(filter MANIFEST clpack.toml TARGETS ${SAMPLE_TARGETS} EMBED_IN sample_filter)
