# shellcheck shell=bash disable=SC2154
# For scripts/test-platforms.

check_linux_needs() {
  local library=$sdk/$1 newest
  step "What $1 needs on $platform"
  "$llvm/llvm-readelf" --dynamic "$library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' |
    only Libraries 'lib(c|m|dl|pthread)\.so\.[0-9]|ld-linux-.*'
  "$llvm/llvm-nm" -D --undefined-only "$library" | awk '$1 == "U" { print $2 }' |
    only "Undefined symbols" '\w+@GLIBC_[0-9.]+'
  newest=$("$llvm/llvm-nm" -D "$library" | sed -n 's/.*@GLIBC_//p' | sort -V | tail -n 1)
  printf '%s\n' "$newest" "$oldest_glibc" | sort -V -C || fail "it needs glibc $newest"
  echo "Newest symbol version: GLIBC_$newest"
}

check_linux_library() {
  check_linux_needs lib/libclpack.so.1
  "$llvm/llvm-nm" -D --defined-only -j "$sdk/lib/libclpack.so.1" | check_exports
  check_linux_needs libexec/clpack/clpack-bundle.so
  check_linux_needs bin/clpack-selftest
}

# unit_tests_on_oldest_glibc CONDA_PLATFORM [EMULATOR]: the C API's tests use the archive's library.
unit_tests_on_oldest_glibc() {
  local libraries
  install_conda "glibc-$1" "the tests on glibc $oldest_glibc" --no-deps "sysroot_$1=$oldest_glibc"
  libraries=$(echo "$CLPACK_DEV_HOME/glibc-$1"/*-conda-linux-gnu/sysroot/lib64)
  build_unit_tests_with_zig
  step "Unit tests and test vectors for $platform, on glibc $oldest_glibc"
  "${@:2}" "$libraries/ld-$oldest_glibc.so" --inhibit-rpath '' --library-path "$sdk/lib:$libraries" \
    "$sdk_build/bin/clpack_unit_tests"
}

# in_root SCRIPT: runs it in the bare root, where $work is /work. Its mounts end with it.
in_root() {
  # shellcheck disable=SC2016
  as_root unshare --mount sh -ec '
    mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"
    mkdir -p "$0/work"; mount --bind "$1" "$0/work"
    exec env -i PATH=/usr/sbin:/usr/bin HOME=/work/home chroot "$0" bash -euo pipefail -c "$2"
  ' "$root" "$work" "$1"
}

# It gets a compiler, CMake and a driver, and none of what builds clpack.
make_bare_root() {
  root=$CLPACK_DEV_HOME/bare-debian13
  if [[ -e $root.finished ]]; then return; fi
  step "Making a bare Debian 13 in $root"
  install_packages debootstrap
  as_root rm -rf --one-file-system "$root"
  as_root unshare --mount debootstrap --variant=minbase trixie "$root" "$(debian_mirror)" >/dev/null
  in_root 'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends g++ make cmake ocl-icd-opencl-dev pocl-opencl-icd >/dev/null'
  touch "$root.finished"
}

test_on_bare_root() {
  make_bare_root
  step "Products from the archives, on a bare Debian 13"
  # shellcheck disable=SC2016
  in_root '
    if compgen -G "/usr/lib/*/libLLVM*22*"; then echo "error: this root has LLVM 22" >&2; exit 1; fi
    trap "rm -rf /work/home" EXIT
    mkdir /work/home && cd /work/home
    packer=$(echo /work/un*/clpack-*-packer-*) sdk=$(echo /work/un*/clpack-*-sdk-linux-x86_64)

    # The packer archive alone, with native code for this driver.
    cmake -S ../product -B native --log-level=WARNING -DSAMPLES=/work/samples \
      -DCMAKE_PREFIX_PATH="$packer" -DSAMPLE_TARGETS=local
    cmake --build native >/dev/null
    native/bin/sample_c99 native/c99/fractal.clpack native.bmp | grep -x "fractal: native"
    native/bin/sample_dropin native/dropin/shipped/waves.cl 5 waves.bmp

    # The SDK archive, with the tool on PATH. The filter is in C++.
    PATH=$packer/bin:$PATH cmake -S ../samples -B portable --log-level=WARNING \
      -Dclpack_DIR="$sdk/lib/cmake/clpack" -DSAMPLE_TARGETS=spirv
    cmake --build portable --target sample_filter sample_c99 >/dev/null
    portable/filter/sample_filter filter.bmp | grep -x "comic: spirv"
    portable/c99/sample_c99 portable/c99/fractal.clpack spirv.bmp | grep -x "fractal: spirv"

    "$sdk/bin/clpack-selftest" --only vectors
  '
}

test_linux_x86_64() {
  check_linux_library
  unit_tests_on_oldest_glibc linux-64
  test_on_bare_root
}

test_linux_arm64() {
  install_packages qemu-user
  check_linux_library
  unit_tests_on_oldest_glibc linux-aarch64 qemu-aarch64
}
