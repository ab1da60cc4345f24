# For a machine with no clpack tool: the calls copy what the tool made elsewhere.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

set(CLPACK_PREBUILT "" CACHE PATH "A folder of packs, keys and stand-ins that were made elsewhere")

# The full path of a file in that folder. `command` is what makes the file, less its output.
function(_clpack_find_prebuilt variable file command)
  cmake_path(SET path "${CLPACK_PREBUILT}/${file}")
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" NORMALIZE)
  if(NOT EXISTS "${path}")
    message(FATAL_ERROR "CLPACK_PREBUILT is set, but there is no ${path}. On Linux, make it with: "
                        "clpack ${command}")
  endif()
  set(${variable} "${path}" PARENT_SCOPE)
endfunction()

# Every build compares the contents, because a file from an archive may be newer than its date.
function(_clpack_copy_prebuilt target files copies)
  set(commands "")
  foreach(file copy IN ZIP_LISTS files copies)
    list(APPEND commands COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${file}" "${copy}")
  endforeach()
  add_custom_target(${target} ALL ${commands} BYPRODUCTS ${copies}
                    COMMENT "Taking ${target} from CLPACK_PREBUILT" VERBATIM)
endfunction()

# It reads the arguments of clpack_add_pack, its caller.
function(_clpack_use_prebuilt_pack name pack)
  set(command "pack MANIFEST --sign KEY --to KEY -o ${name}.clpack --sums ${name}.sums")
  _clpack_find_prebuilt(file ${name}.clpack "${command}")
  _clpack_copy_prebuilt(${name}_clpack "${file}" "${pack}")
  cmake_path(ABSOLUTE_PATH arg_MANIFEST NORMALIZE)
  cmake_path(REPLACE_EXTENSION file LAST_ONLY sums OUTPUT_VARIABLE sums)
  if(EXISTS "${sums}")
    add_custom_target(${name}_clpack_check VERBATIM
                      COMMAND "${CMAKE_COMMAND}" "-Dsums=${sums}" "-Dmanifest=${arg_MANIFEST}" -P
                              "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded/check_sums.cmake")
    add_dependencies(${name}_clpack ${name}_clpack_check)
  elseif(EXISTS "${arg_MANIFEST}")
    message(WARNING "Without ${sums}, nothing notices a pack that is older than its kernels. On "
                    "Linux, make both with: clpack ${command}")
  endif()
endfunction()

# The function is renamed, since one executable may hold the keys of several targets.
function(_clpack_use_prebuilt_keys target source function)
  set(command "embed --trust KEY --key KEY --function prebuilt_keys -o ${target}.keys.c")
  _clpack_find_prebuilt(file ${target}.keys.c "${command}")
  file(STRINGS "${file}" definition REGEX "^clpack_status prebuilt_keys\\(")
  if(NOT definition)
    message(FATAL_ERROR "${file} does not define prebuilt_keys. On Linux, make it with: "
                        "clpack ${command}")
  endif()
  _clpack_copy_prebuilt(${target}_clpack_keys_source "${file}" "${source}")
  target_compile_definitions(${target}_clpack_keys PRIVATE prebuilt_keys=${function})
  add_dependencies(${target}_clpack_keys ${target}_clpack_keys_source)
endfunction()

function(_clpack_use_prebuilt_stand_ins name outputs)
  set(files "")
  foreach(output IN LISTS outputs)
    cmake_path(GET output FILENAME file_name)
    _clpack_find_prebuilt(file "${name}/${file_name}" "stub ${file_name} -o ${name}")
    list(APPEND files "${file}")
  endforeach()
  _clpack_copy_prebuilt(${name} "${files}" "${outputs}")
endfunction()
