add_executable(sample_plugin_host host.c)
target_link_libraries(sample_plugin_host PRIVATE sample_canvas ${CMAKE_DL_LIBS})

add_library(sample_plugin MODULE plugin.c)
target_link_libraries(sample_plugin PRIVATE sample_fractal)
clpack_add_pack(plugin MANIFEST ../common/fractal.toml TARGETS ${SAMPLE_TARGETS}
                EMBED_IN sample_plugin)
