# shellcheck shell=bash disable=SC2154
# For scripts/test-platforms.

check_windows_library() {
  step "What the DLLs and the self-test need"
  "$llvm/llvm-readobj" --coff-imports "$sdk"/bin/clpack{.dll,-selftest.exe} "$sdk"/libexec/clpack/*.dll |
    awk '$1 == "Name:" { print tolower($2) }' |
    only DLLs '(kernel32|advapi32|user32|bcrypt|api-ms-win-crt-[a-z]+-l1-1-0)\.dll'
  "$llvm/llvm-readobj" --coff-exports "$sdk/bin/clpack.dll" | awk '$1 == "Name:" { print $2 }' | check_exports
}

unit_tests_under_wine() {
  build_unit_tests_with_zig
  step "Unit tests and test vectors under Wine"
  "$sysroot/bin/cc" -O2 tests/platforms/unelevated.c -o "$work/unelevated.exe"
  wine "$work/unelevated.exe" "$sdk_build/bin/clpack_unit_tests.exe"
  wine "$sdk_build/bin/clpack_unit_tests.exe" "[elevated]"
}

make_import_library() {
  { echo EXPORTS && opencl_1_2_functions; } >"$work/OpenCL.def"
  "$llvm/llvm-dlltool" -m i386:x86-64 -D OpenCL.dll -d "$work/OpenCL.def" -l "$work/OpenCL.lib"
}

build_msvc_product() {
  local msvc=$PWD/tests/platforms/msvc
  "$llvm/clang-cl" /GS- /c "/Fo$work/startup.obj" -- "$msvc/startup.c"
  mkdir -p "$work/khronos/include"
  cp -rup /usr/include/CL "$work/khronos/include"
  CFLAGS="/W4 /WX -Wgnu -Wvla /imsvc$work/khronos/include /FI\"$msvc/no_extensions.h\"" \
    LDFLAGS="/ENTRY:start_product $work/startup.obj" \
    build_product "$work/msvc" --toolchain "$msvc/toolchain.cmake" -DCMAKE_FIND_ROOT_PATH="$sdk;$work/khronos" \
    -DOpenCL_LIBRARY="$work/OpenCL.lib"
}

# same_pictures TARGET ORIGIN: from the same packs, the Windows product draws what the Linux one does.
same_pictures() {
  local picture
  step "A product that clang-cl and lld-link built, under Wine, with packs for $1"
  make_prebuilt "$1"
  build_product "$work/linux" -DCMAKE_PREFIX_PATH="$packer"
  draw "$work/linux" "$2"
  build_msvc_product
  draw "$work/msvc" "$2" wine
  for picture in fractal.bmp waves.bmp; do cmp "$work"/{linux,msvc}/$picture; done
  rm "$work"/{linux,msvc}/*.bmp
}

# prints TEXT COMMAND...: the command's output has that text, whatever its exit status is.
prints() {
  local output
  output=$("${@:2}" 2>&1) || true
  grep -F -m 1 -- "$1" <<<"$output" || fail "$2 did not print '$1', but: $output"
}

# build_host OUTPUT FLAG...: an executable that knows nothing of clpack.
host_source=$PWD/tests/hosts/scale.c
build_host() { "$sysroot/bin/cc" -O2 -s -I "$sysroot/include" "$host_source" -o "$@"; }

# Runs the manual's own commands, and stays in their folder.
follow_the_manual() {
  local commands
  commands=$(sed -n '/^## Windows/,/^```$/p' docs/bundle.md | sed -E '1,/^```sh$/d; $d; s/^\w+\/app\.exe/wine &/')
  mkdir -p "$work/vendor é"/{app,ship}
  cd "$work/vendor é" || exit
  ln -s "$sdk" windows-sdk
  build_host app/app.exe "$work/OpenCL.lib"
  printf 'kernel void work(global float* x) {\r\n  x[get_global_id(0)] *= FACTOR;\r\n}\r\n' >app/blur.cl
  clpack keygen --out acme
  bash -euxc "$commands" | tr -d '\r' >printed
  [[ $(grep -cx '0 3 6 9' printed) == 3 ]] || fail "the three runs printed: $(<printed)"
  if grep -r get_global_id ship --include='*.cl'; then fail "the source would ship"; fi
  [[ $(echo app/*) == "app/app.exe app/blur.cl" ]] || fail "--collect left $(echo app/*)"
}

# A comparison must not pass for another pack, for a process that did not end, or with no run.
check_windows_verdicts() {
  local compare=(--trust acme.sign.pub --key acme.product.pem --compare)
  clpack run app.clpack "${compare[@]}" --sdk windows-sdk --prepare app
  prints "holds the product key" clpack bundle app.clpack "${compare[@]::4}" --sdk windows-sdk -o app
  wine app/app.exe app/blur.cl -DFACTOR=5
  clpack pack kernels/clpack.toml --target spirv --sign acme.sign.pem --to acme.product.pub -o other.clpack
  prints "was prepared with other" clpack run other.clpack "${compare[@]}" --collect app
  prints "1 program was not in the pack" clpack run app.clpack "${compare[@]}" --collect app

  clpack run app.clpack "${compare[@]}" --sdk windows-sdk --prepare app
  prints "no process has used" clpack run app.clpack "${compare[@]}" --collect app

  clpack run app.clpack "${compare[@]}" --sdk windows-sdk --prepare app
  build_host app/killed.exe -DLOADER='"OpenCL.dll"' -DAT_THE_END='TerminateProcess(GetCurrentProcess(), 0)'
  wine app/killed.exe app/blur.cl
  prints "1 process has crashed" clpack run app.clpack "${compare[@]}" --collect app
}

check_windows_bundle() {
  build_host ship/opens.exe -DLOADER='"OpenCL.dll"'
  prints "0 3 6 9" wine ship/opens.exe ship/blur.cl
  prints "stand-in" wine app/app.exe ship/blur.cl

  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Acme -addext extendedKeyUsage=codeSigning \
    -keyout signer.pem -out signer.crt 2>/dev/null
  osslsigncode sign -certs signer.crt -key signer.pem -in ship/OpenCL.dll -out signed.dll
  osslsigncode verify -CAfile signer.crt -in signed.dll >/dev/null
  mv signed.dll ship/OpenCL.dll
  prints "0 3 6 9" wine ship/app.exe ship/blur.cl

  WINEDLLOVERRIDES=opencl=n prints "0 platforms, error -1001" wine ship/app.exe ship/blur.cl
}

bundle_under_wine() (
  step "Recording, packing, comparing and bundling a Windows executable, under Wine"
  # Unlike Windows, Wine prefers its own DLL to the one beside the executable.
  export WINEDLLOVERRIDES="opencl=n,b" PATH=$packer/bin:$PATH
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
  follow_the_manual
  check_windows_verdicts
  check_windows_bundle
)

self_test_under_wine() {
  step "The self-test under Wine"
  on_driver pocl wine "$sdk/bin/clpack-selftest.exe" -o "$work/report.txt" "$@"
}

test_windows_x86_64() (
  install_packages wine wine64 libwine-dev lld-22 osslsigncode
  check_windows_library

  # Wine links some of its folders to the home folder, which the self-test would then search.
  export HOME=$work/wine-home && mkdir "$HOME"
  export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8
  trap 'wineserver --kill || true; wineserver --wait' EXIT
  unit_tests_under_wine
  make_import_library

  # What a killed product leaves, for the next one to sweep.
  running=$(echo "$WINEPREFIX"/drive_c/users/*/AppData/Local)/clpack/running
  (umask 077 && mkdir -p "$running/clpack-drivers-killed/pocl" &&
    touch "$running/clpack-drivers-killed"/{lock,pocl/code})
  # Wine hands OpenCL calls to Linux's PoCL, which does not see a Windows program's variables.
  export POCL_CACHE_DIR=$work/pocl
  same_pictures local native
  same_pictures spirv translated
  [[ -z $(ls -A "$running") ]] || fail "private folders were left in $running"
  echo "The pictures match Linux's, and no private folder is left."
  bundle_under_wine
  self_test_under_wine
)
