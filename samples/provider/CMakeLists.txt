add_executable(sample_provider main.c)
target_link_libraries(sample_provider PRIVATE sample_fractal)
target_compile_definitions(sample_provider PRIVATE _POSIX_C_SOURCE=200809L)
clpack_add_pack(licensed MANIFEST ../common/fractal.toml TARGETS ${SAMPLE_TARGETS}
                EMBED_IN sample_provider)

# TRUST without KEY: the product knows its signer, and has nothing to decrypt with.
clpack_development_keys(keys)
clpack_embed_keys(sample_provider TRUST "${keys}.sign.pub")

add_executable(sample_key_service key_service.c)
target_link_libraries(sample_key_service PRIVATE sample_fractal)
