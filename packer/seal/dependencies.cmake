find_package(PkgConfig REQUIRED)
pkg_check_modules(P11_KIT REQUIRED IMPORTED_TARGET p11-kit-1)
target_link_libraries(clpack_packer PRIVATE PkgConfig::P11_KIT)
