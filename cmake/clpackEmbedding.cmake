# How a pack or keys get into a target: an object file, and a part of the target's own
# <clpack/embedded.h>.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

# A C name for a CMake name. The hash keeps "a-b" and "a_b" apart in one executable.
function(_clpack_symbol variable kind name)
  string(MAKE_C_IDENTIFIER "clpack_${kind}_of_${name}" symbol)
  string(SHA256 hash "${name}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(${variable} ${symbol}_${hash} PARENT_SCOPE)
endfunction()

# The generated code is both C and C++, for a project that has only one of them.
function(_clpack_source_path variable name)
  set(extension cpp)
  if(CMAKE_C_COMPILER_LOADED)
    set(extension c)
  endif()
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/clpack-embedded")
  set(${variable} "${CMAKE_CURRENT_BINARY_DIR}/clpack-embedded/${name}.${extension}" PARENT_SCOPE)
endfunction()

# A library of its own keeps the code out of the product's unity files, precompiled headers and LTO.
function(_clpack_add_objects objects)
  add_library(${objects} OBJECT ${ARGN})
  target_link_libraries(${objects} PRIVATE clpack::clpack)
  target_compile_options(${objects} PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU,Clang,AppleClang>:-fno-lto>
                         $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-fno-lto>)
  set_target_properties(${objects} PROPERTIES
                        POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF
                        INTERPROCEDURAL_OPTIMIZATION OFF AUTOMOC OFF
                        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()

# An installed target finds a shared libclpack in its own folder, as on Windows. This runs at the
# end of a CMakeLists.txt, so that it adds to the run paths that the product has set.
function(_clpack_look_beside target)
  get_target_property(type clpack::clpack TYPE)
  if(type STREQUAL "SHARED_LIBRARY" AND APPLE)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH @loader_path)
  elseif(type STREQUAL "SHARED_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  endif()
endfunction()

# Links the target to the SDK, and gives it a <clpack/embedded.h> that later calls add to.
function(_clpack_prepare_target target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "clpack: there is no target ${target} to embed in. Add it first.")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(SHARED|MODULE|STATIC)_LIBRARY)$")
    message(FATAL_ERROR "clpack: ${target} is not an executable, or a shared or static library")
  endif()
  get_target_property(folder ${target} CLPACK_HEADERS)
  if(folder)
    return()
  endif()

  get_target_property(folder ${target} BINARY_DIR)
  string(APPEND folder "/clpack-embedded/${target}")
  set_target_properties(${target} PROPERTIES CLPACK_HEADERS "${folder}/clpack/embedded")
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
  file(GENERATE OUTPUT "${folder}/clpack/embedded.h"
       INPUT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded/embedded.h.in" TARGET ${target})

  cmake_language(EVAL CODE "cmake_language(DEFER CALL _clpack_look_beside [[${target}]])")

  # target_link_libraries would force its keyword form, or its plain one, on the product.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES clpack::clpack)
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 $<LINK_ONLY:clpack::clpack>)
  endif()
endfunction()

# The template reads the caller's variables.
function(_clpack_attach target objects template header)
  get_target_property(folder ${target} CLPACK_HEADERS)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded/${template}" "${folder}/${header}"
                 @ONLY)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()

# The assembler or resource compiler copies the file in. An array in C would take minutes.
function(_clpack_embed_pack name pack)
  set(templates "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded")
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  _clpack_symbol(function pack ${name})
  _clpack_source_path(sources ${name}_clpack_data)
  if(MSVC)
    set(holder "${sources}.rc")
    configure_file("${templates}/resource.c.in" "${sources}" @ONLY)
    configure_file("${templates}/resource.rc.in" "${holder}" @ONLY)
    list(APPEND sources "${holder}")
  else()
    set(holder "${sources}")
    string(REGEX REPLACE "[\"\\\\]" "\\\\\\\\\\\\\\0" quoted_pack "${pack}")
    configure_file("${templates}/incbin.c.in" "${holder}" @ONLY)
  endif()
  set_source_files_properties("${holder}" PROPERTIES OBJECT_DEPENDS "${pack}")
  _clpack_add_objects(${name}_clpack_data ${sources})
  add_dependencies(${name}_clpack_data ${name}_clpack)
  # A compiler cache does not see the pack, so it could give back an object with an older one.
  set_target_properties(${name}_clpack_data PROPERTIES C_COMPILER_LAUNCHER ""
                        CXX_COMPILER_LAUNCHER "")

  foreach(target IN LISTS ARGN)
    _clpack_prepare_target(${target})
    get_target_property(type ${target} TYPE)
    if(MSVC AND type STREQUAL "STATIC_LIBRARY")
      message(FATAL_ERROR "clpack_add_pack: MSVC drops a resource from a static library. Embed "
                          "${name} in the executable or DLL that links ${target}.")
    endif()
    _clpack_attach(${target} ${name}_clpack_data pack.h.in ${name}.clpack.h)
    set_property(TARGET ${target} APPEND_STRING PROPERTY CLPACK_INCLUDES
                 "#include \"embedded/${name}.clpack.h\"\n")
  endforeach()
endfunction()

# An OpenCL loader opens its layers by name, and finds their entry points among the exports.
function(_clpack_link_as_layer executable)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${executable} PRIVATE LINKER:-soname,clpack-drop-in
                        LINKER:--export-dynamic-symbol=clGetLayerInfo
                        LINKER:--export-dynamic-symbol=clInitLayer
                        LINKER:--export-dynamic-symbol=clInitLayerWithProperties)
  endif()
endfunction()

# Writes the function that opens a pack for the drop-in. It reads the arguments of clpack_add_pack.
function(_clpack_add_opener name target)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  list(TRANSFORM arg_OPEN_FLAGS PREPEND CLPACK_OPEN_)
  string(JOIN "|" flags 0 ${arg_OPEN_FLAGS})
  set(provider NULL)
  set(declare_provider "")
  if(DEFINED arg_KEY_PROVIDER)
    set(provider ${arg_KEY_PROVIDER})
    set(declare_provider
        "CLPACK_C_LINKAGE clpack_status ${provider}(void*, const clpack_wrapped_key*, uint8_t*);")
  endif()
  set(open "clpack_open_embedded_${identifier}(")
  if(DEFINED arg_PACK_FILE)
    string(REGEX REPLACE "[\"\\\\?]" "\\\\\\0" quoted "${arg_PACK_FILE}")
    set(open "clpack_open_beside(open_${identifier}, \"${quoted}\", ")
  endif()
  get_target_property(folder ${target} CLPACK_HEADERS)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded/opener.h.in"
                 "${folder}/${identifier}.opener.h" @ONLY)
  set_property(TARGET ${target} APPEND PROPERTY CLPACK_DROP_INS ${identifier})
  set_property(TARGET ${target} APPEND PROPERTY CLPACK_DROP_IN_FLAGS "(${flags})")
  set_property(TARGET ${target} APPEND_STRING PROPERTY CLPACK_OPENERS
               "#include <clpack/embedded/${identifier}.opener.h>\n")
endfunction()

# So that the target runs from the build folder. A pack that is elsewhere is the product's to place.
function(_clpack_copy_pack_beside name pack target path)
  if(IS_ABSOLUTE "${path}" OR path MATCHES "^~/")
    return()
  endif()
  set(copy ${target}_${name}_clpack_copy)
  add_custom_target(${copy} VERBATIM
                    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${pack}"
                            "$<TARGET_FILE_DIR:${target}>/${path}")
  add_dependencies(${copy} ${name}_clpack)
  add_dependencies(${target} ${copy})
endfunction()

# Makes the target answer its own OpenCL calls from a pack: see <clpack/drop_in.h>.
function(_clpack_drop_in name target)
  _clpack_prepare_target(${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    message(FATAL_ERROR "clpack_add_pack: a linker may leave DROP_IN out of a static library. Embed "
                        "${name} in the executable or shared library that links ${target}.")
  endif()
  _clpack_add_opener(${name} ${target})
  set(objects ${target}_clpack_drop_in)
  if(TARGET ${objects})
    return()
  endif()

  _clpack_source_path(source ${objects})
  file(GENERATE OUTPUT "${source}"
       INPUT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded/drop_in.c.in" TARGET ${target})
  _clpack_add_objects(${objects} "${source}")
  get_target_property(folder ${target} CLPACK_HEADERS)
  target_include_directories(${objects} SYSTEM PRIVATE "${folder}/../..")
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  if(type STREQUAL "EXECUTABLE")
    _clpack_link_as_layer(${target})
  endif()
endfunction()
