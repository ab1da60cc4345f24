add_executable(sample_editions main.cpp)
target_link_libraries(sample_editions PRIVATE sample_canvas)

# A release has keys of its own for each of these three, from `clpack keygen`.
clpack_development_keys(app)
clpack_development_keys(pro NAME pro)
clpack_development_keys(shop NAME shop)

# Each edition is a pack for a key of its own. The executable gets only the key for Basic.
clpack_add_pack(basic MANIFEST ../common/fractal.toml TARGETS ${SAMPLE_TARGETS})
clpack_add_pack(pro MANIFEST pro.toml TARGETS ${SAMPLE_TARGETS} OPTIONS --development
                SIGN "${app}.sign.pem" TO "${pro}.product.pub")
clpack_embed_keys(sample_editions TRUST "${app}.sign.pub" KEY "${app}.product.pem"
                  ISSUER "${shop}.sign.pub")

add_dependencies(sample_editions basic_clpack pro_clpack)

install(TARGETS sample_editions DESTINATION . COMPONENT sample_editions EXCLUDE_FROM_ALL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/basic.clpack ${CMAKE_CURRENT_BINARY_DIR}/pro.clpack
        DESTINATION . COMPONENT sample_editions EXCLUDE_FROM_ALL)
