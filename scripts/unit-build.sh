# shellcheck shell=bash
# build_unit_tests FOLDER FLAGS: the SDK and its unit tests, unoptimized and without the packer.
build_unit_tests() {
  configure "$1" -DCMAKE_BUILD_TYPE=Plain -DCMAKE_CXX_FLAGS="$2" -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 \
    -DCLPACK_BUILD_PACKER=OFF -DCLPACK_BUILD_SAMPLES=OFF
  cmake --build "$1" --parallel "$(nproc)" --target clpack_unit_tests
}
