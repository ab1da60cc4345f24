# shellcheck shell=bash disable=SC2154
# For scripts/test-platforms. Nothing here can run a macOS program, so these only compile and link.

check_macos_library() {
  local library=$sdk/lib/libclpack.dylib
  step "What libclpack.dylib needs"
  "$llvm/llvm-otool" -L "$library" | awk 'NR > 1 { print $1 }' |
    only Libraries '@rpath/libclpack\.1\.dylib|/usr/lib/libSystem\.B\.dylib'
  "$llvm/llvm-nm" -m --undefined-only "$library" | only "Undefined symbols" '.* \(from libSystem\)'
  "$llvm/llvm-otool" -l "$library" | awk '$1 == "minos" { print $2 }' | only "Deployment targets" "$oldest_macos"
  "$llvm/llvm-objdump" --macho --exports-trie "$library" | awk '/^0x/ { print substr($2, 2) }' | check_exports
  "$llvm/llvm-nm" -m --undefined-only "$sdk/bin/clpack-selftest" |
    only "The self-test's undefined symbols" '.* \(from libSystem\)'
}

# Or the build would say nothing about Apple's C++ library.
check_availability_is_enforced() {
  local errors
  errors=$("$sysroot/bin/c++" -std=c++20 -c -x c++ - -o "$work/late.o" 2>&1 \
    <<<$'#include <charconv>\nvoid print(char* text) { std::to_chars(text, text + 32, 0.5); }') || true
  grep -m 1 -o "'to_chars' is unavailable.*" <<<"$errors" ||
    fail "the compiler takes a function that macOS $oldest_macos lacks"
}

test_macos_arm64() {
  check_macos_library
  check_availability_is_enforced

  step "Linking a product for macOS, with a library of empty functions for OpenCL.framework"
  opencl_1_2_functions | sed 's/.*/void &(void) {}/' >"$work/opencl.c"
  "$sysroot/bin/cc" -O2 -shared "$work/opencl.c" -o "$work/libOpenCL.dylib"
  make_prebuilt spirv
  build_product_with_zig "$work/macos" "$sdk" -DOpenCL_LIBRARY="$work/libOpenCL.dylib"
  "$llvm/llvm-nm" -m --undefined-only "$work"/macos/bin/sample_{c99,dropin} | grep undefined |
    only "Undefined symbols" '.* \(from (libSystem|libOpenCL|libclpack)\)'
}
