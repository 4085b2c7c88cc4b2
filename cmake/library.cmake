set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Inside another project: a quick build, and quick solvers even in a debug build.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()

# Without contraction into fused operations, seeded samples are the same on every processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# The same objects serve the programs and the Python extension.
add_compile_options(-fPIC -fno-semantic-interposition)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(rloracle_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(rloracle_precompiled PRIVATE Boost::headers fmt::fmt rloracle::gmp)
target_precompile_headers(rloracle_precompiled PRIVATE
  <algorithm> <functional> <map> <optional> <span> <string> <unordered_map> <variant> <vector>
  <boost/multiprecision/gmp.hpp> <fmt/format.h>)

function(rloracle_reuse_headers target source)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${source})
  endif()
endfunction()

# rloracle_library(NAME [USES libraries...] [PRIVATE external targets...])
#
# Makes the sources below the current folder a library whose headers are "rloracle/NAME/...".
# Each library has an include root of its own, so a header of a library that is not among USES,
# directly or through another, cannot be included.
function(rloracle_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rloracle_${name} STATIC ${sources})
  set_target_properties(rloracle_${name} PROPERTIES LINKER_LANGUAGE CXX)

  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/rloracle)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/rloracle/${name} SYMBOLIC)
  target_include_directories(rloracle_${name} PUBLIC $<BUILD_INTERFACE:${root}>)

  set_property(GLOBAL APPEND PROPERTY rloracle_libraries ${name})

  list(TRANSFORM arg_PRIVATE REPLACE ${rloracle_build_only} "$<BUILD_INTERFACE:\\0>")
  list(TRANSFORM arg_USES PREPEND rloracle_)
  target_link_libraries(rloracle_${name}
    PUBLIC ${arg_USES} Boost::headers fmt::fmt rloracle::gmp
    PRIVATE ${arg_PRIVATE})
  rloracle_reuse_headers(rloracle_${name} rloracle_precompiled)
endfunction()

# rloracle_embed(NAME extension type output)
#
# Builds the data files below the current folder into library NAME. The file `output`, for
# #include, has an entry type{"stem", "text"} for each.
function(rloracle_embed name extension type output)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.${extension})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file ${files})
    cmake_path(GET file STEM stem)
    file(READ ${file} text)
    string(APPEND entries "${type}{\"${stem}\", R\"data(${text})data\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
  target_include_directories(rloracle_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
