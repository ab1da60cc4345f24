# shellcheck shell=bash
# Builds the SDK for each platform that scripts/package ships. Zig's clang compiles it, because Zig
# brings every system's C headers and links its own C++ library in. OpenSSL and zstd are linked in too.

platforms=(linux-x86_64 linux-arm64 windows-x86_64 macos-arm64)
oldest_glibc=2.28
oldest_macos=11.0

llvm=/usr/lib/llvm-22/bin
zig_home=$CLPACK_DEV_HOME/zig
zig=$zig_home/bin/zig
zig_license=$zig_home/LICENSE
sources=$CLPACK_DEV_HOME/cross/sources
export ZIG_GLOBAL_CACHE_DIR=$CLPACK_DEV_HOME/cross/zig-cache
export ZIG_LOCAL_CACHE_DIR=$ZIG_GLOBAL_CACHE_DIR

fail() {
  echo "error: $*" >&2
  exit 1
}

# select_platform PLATFORM: sets the variables that the other functions read.
select_platform() {
  platform=$1
  case $platform in
    linux-x86_64) set -- Linux x86_64 "x86_64-linux-gnu.$oldest_glibc" linux-x86_64 ;;
    linux-arm64) set -- Linux aarch64 "aarch64-linux-gnu.$oldest_glibc" linux-aarch64 ;;
    windows-x86_64) set -- Windows AMD64 x86_64-windows-gnu mingw64 ;;
    macos-arm64) set -- Darwin arm64 "aarch64-macos.$oldest_macos" darwin64-arm64 ;;
    *) fail "$platform is not one of ${platforms[*]}" ;;
  esac
  system=$1 processor=$2 zig_target=$3 openssl_target=$4
  sysroot=$CLPACK_DEV_HOME/cross/$platform
  sdk_build=$CLPACK_BUILD_DIR/cross/$platform
  cross_options=(--toolchain "$PWD/cmake/toolchains/search_target_only.cmake"
    -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_SYSTEM_PROCESSOR="$processor" -DCMAKE_FIND_ROOT_PATH="$sysroot"
    -DCMAKE_C_COMPILER="$sysroot/bin/cc" -DCMAKE_AR="$sysroot/bin/ar" -DCMAKE_RANLIB="$sysroot/bin/ranlib")
  if [[ $system == Darwin ]]; then
    cross_options+=(-DCMAKE_PROJECT_INCLUDE="$PWD/cmake/toolchains/macos_rpath.cmake")
  fi
}

# Debian 13's, whose OpenSSL is a release with long-term support.
unpack_sources() (
  if [[ -d $sources ]]; then exit; fi
  step "Unpacking the sources of OpenSSL and zstd"
  rm -rf "$sources.unfinished"
  mkdir -p "$sources.unfinished/unpacked"
  cd "$sources.unfinished" || exit
  use_debian_release deb-src trixie
  for name in openssl libzstd; do
    # shellcheck disable=SC2154
    "${apt[@]}" -q source --download-only "$name"
    dpkg-source -q --no-check --no-copy --extract "$name"_*.dsc "unpacked/$name"
  done
  mv unpacked "$sources"
  rm -rf "$sources.unfinished"
)

# write_tool NAME COMMAND...: build systems want each tool to be one word.
write_tool() {
  printf '#!/bin/bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$sysroot/bin/$1"
  chmod +x "$sysroot/bin/$1"
}

# Zig's linker for macOS takes no list of exports, so its operator new would replace the host's.
# LLD links in its place, with the libraries that Zig would use.
write_macos_linker() {
  local libraries
  install_packages lld-22
  mapfile -t libraries < <("$sysroot/bin/c++" -v -O2 -shared -x c++ /dev/null -o "$sysroot/empty.dylib" 2>&1 |
    grep -oE "$ZIG_GLOBAL_CACHE_DIR/o/\w+/lib[a-z_+]+\.a" | sort -u)
  write_tool link "$llvm/clang++" "--target=arm64-apple-macos$oldest_macos" -fuse-ld=lld -nostdlib \
    "$zig_home/lib/zig/libc/darwin/libSystem.tbd" "${libraries[@]}"
  sed -i '1a shift' "$sysroot/bin/link" # CMake gives a launcher the compiler as its first argument
}

write_tools() {
  # Zig builds its C and C++ libraries once for each set of these flags, so every step gets the same.
  local flags=(-target "$zig_target" -fPIC -g0 -fno-sanitize=undefined) apple=()
  # With Apple's annotations, what its C++ library lacks on the oldest macOS does not compile.
  if [[ $system == Darwin ]]; then
    apple=(-U_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS -D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=1)
  fi
  mkdir -p "$sysroot/bin"
  write_tool cc "$zig" cc "${flags[@]}"
  write_tool c++ "$zig" c++ "${flags[@]}" "${apple[@]}"
  write_tool ar "$zig" ar
  write_tool ranlib "$zig" ranlib
  if [[ $system == Darwin ]]; then write_macos_linker; fi
}

# These are the same on every platform, unlike the rest of /usr/include.
copy_headers() {
  mkdir -p "$sysroot/include"
  cp -rup /usr/include/{CL,flatbuffers,fmt} "$sysroot/include"
  if [[ $system == Darwin ]]; then
    install -C -D -m 644 cmake/toolchains/opencl_1_2.h "$sysroot/include/OpenCL/cl.h"
  fi
}

dependency_flags=(-O2 -fvisibility=hidden -ffunction-sections -fdata-sections -w)

# It reads no configuration file and loads no module, so nothing on a customer's machine changes it.
build_openssl() (
  if [[ -e $sysroot/lib/libcrypto.a ]]; then exit; fi
  step "Building OpenSSL for $platform"
  unused=(shared module dso engine legacy autoload-config atexit apps tests docs makedepend deprecated
    err filenames sock http quic ssl tls dtls async thread-pool ui-console winstore comp cmp cms ct
    ocsp ts srp srtp rfc3779 dh dsa ec2m ml-dsa ml-kem slh-dsa sm2 sm3 sm4 argon2 aria bf blake2
    camellia cast chacha cmac des idea md4 mdc2 ocb poly1305 rc2 rc4 rmd160 scrypt seed siphash siv
    whirlpool)
  rm -rf "$sysroot/openssl" # a compiler that was stopped leaves an empty object, which make would keep
  mkdir -p "$sysroot"/{openssl,lib,include/openssl}
  cd "$sysroot/openssl" || exit
  # Zig has no CommonCrypto headers, so on macOS the seed comes from /dev/urandom.
  "$sources/openssl/Configure" "$openssl_target" "${unused[@]/#/no-}" CC=../bin/cc AR=../bin/ar \
    RANLIB=../bin/ranlib CFLAGS="${dependency_flags[*]} -DOPENSSL_NO_APPLE_CRYPTO_RANDOM" >/dev/null
  make -s -j "$(nproc)" build_generated 2>generated.log || fail "$(<generated.log)"
  make -s -j "$(nproc)" libcrypto.a
  cp "$sources"/openssl/include/openssl/*.h include/openssl/*.h "$sysroot/include/openssl"
  mv libcrypto.a "$sysroot/lib"
  rm -rf "$sysroot/openssl"
)

# The SDK only decompresses, so all but the simplest compressor are left out.
build_zstd() (
  if [[ -e $sysroot/lib/libzstd.a ]]; then exit; fi
  step "Building zstd for $platform"
  library=$sources/libzstd/lib
  mkdir -p "$sysroot"/{zstd,lib}
  cd "$sysroot/zstd" || exit
  printf '%s\0' "$library"/{common,compress,decompress}/*.c "$library"/decompress/*.S |
    xargs -0 -n 1 -P "$(nproc)" ../bin/cc -c "${dependency_flags[@]}" -DZSTD_TRACE=0 \
      -DZSTD{,ERROR}LIB_VISIBLE= -DZSTD_EXCLUDE_{DFAST,GREEDY,LAZY,LAZY2,BTLAZY2,BTOPT,BTULTRA}_BLOCK_COMPRESSOR
  ../bin/ar rcs libzstd.a ./*.o*
  cp "$library"/zstd{,_errors}.h "$sysroot/include"
  mv libzstd.a "$sysroot/lib"
  rm -rf "$sysroot/zstd"
)

install_zig() {
  local package
  install_conda zig "the SDK's archives" zig=0.15
  [[ -x $zig ]] || fail "there is no $zig"
  if [[ -e $zig_license ]]; then return; fi
  # conda leaves a package's license in its cache.
  package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$zig_home"/conda-meta/zig_impl_*.json)
  cp "$package/info/licenses/zig-source/LICENSE" "$zig_license"
}

prepare_sysroot() {
  install_packages dpkg-dev llvm-22 make perl
  install_zig
  unpack_sources
  write_tools
  copy_headers
  build_openssl
  build_zstd
}

# build_sdk TARGET [OPTION...]
build_sdk() {
  local linker=""
  if [[ $system == Darwin ]]; then linker=$sysroot/bin/link; fi
  prepare_sysroot
  step "Building $1 for $platform in $sdk_build"
  configure "$sdk_build" "${cross_options[@]}" -DCMAKE_CXX_COMPILER="$sysroot/bin/c++" \
    -DCMAKE_CXX_LINKER_LAUNCHER="$linker" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" \
    -DCMAKE_STRIP="$llvm/llvm-strip" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_WITH_INSTALL_NAME_DIR=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DCLPACK_WARNINGS_AS_ERRORS=ON -DCLPACK_SELF_CONTAINED=ON \
    -DCLPACK_BUILD_SAMPLES=OFF -DBUILD_TESTING=OFF "${@:2}"
  cmake --build "$sdk_build" --parallel "$(nproc)" --target "$1"
}
