# The build rules that run the clpack tool.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

set(CLPACK_EXECUTABLE "" CACHE FILEPATH "A clpack tool that runs on the build machine")

# The tool, as both a COMMAND and a DEPENDS of a custom command.
function(_clpack_tool variable)
  if(CLPACK_EXECUTABLE)
    set(tool "${CLPACK_EXECUTABLE}")
  elseif(TARGET clpack::cli AND NOT CMAKE_CROSSCOMPILING)
    set(tool clpack::cli)
  else()
    find_program(CLPACK_FOUND_EXECUTABLE clpack NO_CMAKE_FIND_ROOT_PATH)
    mark_as_advanced(CLPACK_FOUND_EXECUTABLE)
    set(tool "${CLPACK_FOUND_EXECUTABLE}")
  endif()
  if(NOT tool)
    message(FATAL_ERROR "The clpack tool was not found. Put one that runs on this machine on "
                        "PATH, or set CLPACK_EXECUTABLE to it. Where none runs, as on Windows and "
                        "macOS, set CLPACK_PREBUILT to a folder of what it made elsewhere.")
  endif()
  set(${variable} "${tool}" PARENT_SCOPE)
endfunction()

# Adds `flag` and each file's full path to the caller's `flags`, and the paths to its `inputs`.
function(_clpack_add_files flag)
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND flags ${flag} "${path}")
    list(APPEND inputs "${path}")
  endforeach()
  set(flags "${flags}" PARENT_SCOPE)
  set(inputs "${inputs}" PARENT_SCOPE)
endfunction()

function(_clpack_wait_for_development_keys target)
  if(TARGET clpack_development_keys)
    add_dependencies(${target} clpack_development_keys)
  endif()
endfunction()

# It reads the arguments of clpack_add_pack, its caller.
function(_clpack_make_pack name pack)
  set(flags "")
  set(inputs "")
  _clpack_add_files("" "${arg_MANIFEST}")
  if(NOT DEFINED arg_TO)
    clpack_development_keys(stem)
    set(arg_SIGN "${stem}.sign.pem")
    set(arg_TO "${stem}.product.pub")
    list(APPEND flags --development)
  endif()
  if(arg_SIGN MATCHES "^pkcs11:")
    string(REPLACE ";" "$<SEMICOLON>" uri "${arg_SIGN}")
    list(APPEND flags --sign "${uri}")
  else()
    _clpack_add_files(--sign ${arg_SIGN})
  endif()
  _clpack_add_files(--to ${arg_TO})
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  # The packer's cache holds unencrypted code, so it goes when the build folder does.
  if(NOT arg_OPTIONS MATCHES "(^|;)--(no-)?cache")
    list(APPEND flags --cache "${CMAKE_BINARY_DIR}/clpack-cache")
  endif()

  _clpack_tool(tool)
  set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_clpack.dir")
  file(MAKE_DIRECTORY "${state}")
  add_custom_command(
    OUTPUT "${pack}"
    COMMAND "${tool}" pack ${flags} ${arg_TARGETS} ${arg_OPTIONS} -o "${pack}"
            --depfile "${state}/pack.d"
    # With Make, CMake 3.25 adds each depfile to the earlier ones, so a header that has since been
    # deleted would repack for ever.
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${state}/compiler_depend.internal"
    DEPENDS "${tool}" ${inputs}
    DEPFILE "${state}/pack.d"
    COMMENT "Packing ${name}.clpack" VERBATIM)
  add_custom_target(${name}_clpack ALL DEPENDS "${pack}")
  _clpack_wait_for_development_keys(${name}_clpack)
endfunction()

# It reads the arguments of clpack_embed_keys, its caller.
function(_clpack_make_keys target source function)
  if(NOT DEFINED arg_TRUST)
    clpack_development_keys(stem)
    set(arg_TRUST "${stem}.sign.pub")
    set(arg_KEY "${stem}.product.pem")
  endif()
  set(flags "")
  set(inputs "")
  _clpack_add_files(--trust ${arg_TRUST})
  _clpack_add_files(--key ${arg_KEY})
  _clpack_add_files(--issuer ${arg_ISSUER})
  # These paths are the customer's, so they stay as they are.
  list(TRANSFORM arg_LICENSES PREPEND --licenses=)
  list(TRANSFORM arg_MACHINE_FILE PREPEND --machine-file=)
  list(APPEND flags ${arg_LICENSES} ${arg_MACHINE_FILE})
  _clpack_tool(tool)
  add_custom_command(
    OUTPUT "${source}"
    COMMAND "${tool}" embed ${flags} --function ${function} -o "${source}"
    DEPENDS "${tool}" ${inputs}
    COMMENT "Embedding clpack keys in ${target}" VERBATIM)
  _clpack_wait_for_development_keys(${target}_clpack_keys)
endfunction()

function(_clpack_make_stand_ins name inputs outputs folder)
  _clpack_tool(tool)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${tool}" stub ${inputs} -o "${folder}"
    DEPENDS "${tool}" ${inputs}
    COMMENT "Writing the stand-ins ${name}" VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${outputs})
endfunction()
